package mobility

import (
	"math"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/quon/quon/geom"
)

func writeFiles(t *testing.T, files map[string]string) string {
	t.Helper()
	dir := t.TempDir()
	for name, text := range files {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	return dir
}

func replayOf(t *testing.T, name, text string, s Spec) (*Field, error) {
	s.File = filepath.Join(writeFiles(t, map[string]string{name: text}), name)
	return NewField(s, 0, 1)
}

func checkMotion(t *testing.T, m Mover, at time.Duration, x, y, vx, vy float64) {
	t.Helper()
	if got := m.At(at); got.Pos.Dist(geom.Point{X: x, Y: y}) > 1e-6 || got.Vel.Dist(geom.Point{X: vx, Y: vy}) > 1e-6 {
		t.Errorf("at %v: %v, want %v,%v moving by %v,%v", at, got, x, y, vx, vy)
	}
}

// sameWalks has one player walk east and then north, and another stand still.
var sameWalks = map[string]struct {
	text string
	spec Spec
}{
	"plain.csv":      {text: "player,time,x,y\na,0,0,0\nb,0,5,5\na,10,20,0\na,20,20,30\nb,20,5,5\n"},
	"unsorted.tsv":   {text: "Y (cm)\tX (cm)\ttime_ms\tNode ID\n3000\t2000\t20000\t#1\n0\t0\t0\t#1\n500\t500\t0\t#2\n0\t2000\t10000\t#1\n"},
	"european.csv":   {text: "Export\r\n\r\nName;Time;X;Z\r\nAnn;30.06.2024 23:59:50;0,0;0\r\nann;01.07.2024 00:00:00;20,0;0\r\nAnn;01.07.2024 00:00:10;20;30\r\nBo;01.07.2024 00:00:10;5;5\r\n"},
	"midnight.csv":   {text: "id,video_time,x_pos,y_pos\n1,23:59:55,-10,-10\n1,00:00:05,10,-10\n1,00:00:15,10,20\n2,23:59:55,-5,-5\n"},
	"options.csv":    {"id,t,x,y\n1,0,0,0\n1,10000,10,0\n1,20000,10,15\n2,0,2.5,2.5\n", Spec{Scale: 2, TimeUnit: "ms"}},
	"bonn.movements": {text: "0.0 0 0 10.0 20 0 20.0 20 30\n0.0 5 5\n"},
	"bonn.txt":       {text: "0.0 0 0 10.0 20 0 20.0 20 30\n0.0 5 5\n"},
	"3d.movements":   {text: "#3D\n0.0 0 0 9 10.0 20 0 9 20.0 20 30 9\n0.0 5 5 1\n"},
	"ns2.tcl": {text: `# the first walk is broken off halfway
$node_(1) set X_ 5
$node_(1) set Y_ 5
$node_(0) set X_ 0.0
$node_(0) set Y_ 0.0
$node_(0) set Z_ 0.0
$god_ set-dist 0 1 1
$ns_ at 10.0 "$node_(0) setdest 20 30 3"
$ns_ at 0.0 "$node_(0) setdest 40 0 2"
`},
}

func checkSameWalk(t *testing.T, f *Field) {
	t.Helper()
	if f.World() != 30 || !strings.HasPrefix(f.Recording(), "2 recorded tracks") {
		t.Errorf("world %v: %s", f.World(), f.Recording())
	}
	m := f.Mover(0)
	checkMotion(t, m, 5*time.Second, 10, 0, 2, 0)
	checkMotion(t, m, 15*time.Second, 20, 15, 0, 3)
	checkMotion(t, m, 35*time.Second, 10, 0, -2, 0)
	checkMotion(t, f.Mover(1), 5*time.Second, 5, 5, 0, 0)
}

func TestEveryFormatGivesTheSameWalk(t *testing.T) {
	for name, c := range sameWalks {
		t.Run(name, func(t *testing.T) {
			f, err := replayOf(t, name, c.text, c.spec)
			if err != nil {
				t.Fatal(err)
			}
			checkSameWalk(t, f)
		})
	}
}

func TestJumpsAreTeleportsButFastRidesAreNot(t *testing.T) {
	for name, text := range map[string]string{
		"a.csv": "t,x,y\n0,0,0\n1,35,0\n2,500,400\n3,501,400\n",
		"a.tcl": "$node_(0) set X_ 0\n$node_(0) set Y_ 0\n$ns_ at 0 \"$node_(0) setdest 35 0 35\"\n$ns_ at 2 \"$node_(0) set X_ 500\"\n" +
			"$ns_ at 2 \"$node_(0) set Y_ 400\"\n$ns_ at 2 \"$node_(0) setdest 501 400 1\"\n",
	} {
		f, err := replayOf(t, name, text, Spec{})
		if err != nil {
			t.Fatal(err)
		}
		m := f.Mover(0)
		checkMotion(t, m, 500*time.Millisecond, 17.5, 0, 35, 0)
		checkMotion(t, m, 1900*time.Millisecond, 35, 0, 0, 0)
		checkMotion(t, m, 2*time.Second, 500, 400, 1, 0)
		if !strings.Contains(f.Recording(), " 1 teleports") {
			t.Errorf("%s: %s", name, f.Recording())
		}
	}
}

func TestFoldersAndPatternsAreReusedAtOffsets(t *testing.T) {
	dir := writeFiles(t, map[string]string{
		"a.csv": "t,x,y\n100,0,0\n200,100,0\n", "b.CSV": "t,x,y\n0,0,50\n100,100,50\n", "README.md": "notes", "._a.csv": "\x00",
	})
	for _, file := range []string{dir, filepath.Join(dir, "[ab].*")} {
		places := map[geom.Point]bool{}
		for slot, m := range moversOf(t, Spec{File: file}, 20) {
			at := m.At(today).Pos
			if places[at] || at.Y != float64(50*(slot%2)) {
				t.Errorf("%s: slot %d is at %v, on the wrong track or on another player", file, slot, at)
			}
			places[at] = true
		}
	}
}

var badTracks = map[string]string{
	"no header row":                  "0,1,2\n1,2,3\n",
	"no x column":                    "time,lat,lon\n0,1,2\n",
	`a.csv:3: y: "far" is not`:       "t,x,y\n0,1,2\n1,2,far\n",
	"mobility.date_order":            "time,x,y\n01/02/2024 10:00:00,1,2\n",
	"a.csv:3: one player is in two":  "who,t,x,y\na,0,1,2\nb,0,5,5\na,1,1,2\nb,1,5,5\n",
	"differs in every row":           "id,t,x,y\n1,0,1,2\n2,1,2,2\n",
	"a.csv:3: id has no value":       "id,t,x,y\n1,0,1,2\n,1,2,2\n",
	"3 of 3 moves are faster":        "t,x,y\n0,0,0\n1,500,0\n2,1000,0\n3,1500,0\n",
	"need one unit":                  "t,x (px),y (px)\n0,1,2\n",
	"set the scale":                  "t,x,y\n0,0,0\n1,1e9,0\n",
	"is the time unit right":         "t,x,y\n0,0,0\n1e9,1,0\n",
	"a.csv:2: the line ends inside":  "0.0 1 1 5.0 2 2\n0.0 1 1 5.0 2\n",
	"a.csv:1: time goes back":        "0.0 1 1 5.0 2 2 4.0 1 1\n",
	`a.csv:1: "NaN" is not a number`: "0.0 1 1 5.0 NaN 2\n",
	"a.csv:2: \"$node_(0) fly\" is":  "$node_(0) set X_ 1\n$node_(0) fly\n",
	"node 3 has no starting place":   "$ns_ at 1 \"$node_(3) setdest 1 1 1\"\n",
}

func TestBadTracksNameTheCause(t *testing.T) {
	for want, text := range badTracks {
		if _, err := replayOf(t, "a.csv", text, Spec{}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("error %v, want %q", err, want)
		}
	}
	if _, err := NewField(Spec{File: t.TempDir()}, 0, 1); err == nil || !strings.Contains(err.Error(), "no movement files") {
		t.Errorf("empty folder: %v", err)
	}
}

func TestRealRecordings(t *testing.T) {
	dir := os.Getenv("QUON_TEST_DATA")
	if dir == "" {
		t.Skip("QUON_TEST_DATA is not set")
	}
	read := func(name string) *Field {
		f := fieldOf(t, Spec{File: filepath.Join(dir, "movement", name)}, 0)
		t.Log(name, f.Recording())
		return f
	}
	if f := read("fortnite_player*.csv"); f.World() < 1300 || f.World() > 1500 || len(f.recording.tracks) != 8 {
		t.Errorf("Fortnite: %s", f.Recording())
	}
	bonn, ns2 := read("bonnmotion_rwp_10.movements.gz"), read("bonnmotion_rwp_10.ns_movements")
	for slot := range 10 {
		for at := time.Duration(0); at < 590*time.Second; at += 7 * time.Second {
			want := bonn.Mover(slot).At(at)
			checkMotion(t, ns2.Mover(slot), at, want.Pos.X+10, want.Pos.Y+10, want.Vel.X, want.Vel.Y)
		}
	}
}

func FuzzTracks(f *testing.F) {
	for _, c := range sameWalks {
		f.Add(c.text)
	}
	for _, c := range statedWalks {
		f.Add(c.text)
	}
	for _, c := range openTracks {
		f.Add(c.text)
	}
	for _, text := range badTracks {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		r, err := parseRecording([]string{"fuzz"}, []string{text}, Spec{})
		if err != nil {
			return
		}
		for slot := range 4 {
			for _, at := range []time.Duration{0, time.Second, 15 * time.Second, today} {
				if m := r.mover(slot, 1).At(at); !m.Pos.Inside(r.world) || !(max(math.Abs(m.Vel.X), math.Abs(m.Vel.Y)) <= MaxSpeed) {
					t.Fatalf("slot %d at %v: %v in a world of %v", slot, at, m, r.world)
				}
			}
		}
	})
}
