package mobility

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"
	"time"
)

// statedWalks hold the walks of sameWalks in forms that leave something open, and what the reading must say of it.
var statedWalks = map[string]struct {
	text, says string
	spec       Spec
}{
	"total row":        {text: "player,time,x,y\na,0,0,0\nb,0,5,5\na,10,20,0\na,20,20,30\nTOTAL,30,45,35\n", says: "a.txt:6 is skipped as a row of totals"},
	"subtotals":        {text: "time,player,x,y\n0,a,0,0\n10,a,20,0\n20,a,20,30\n,a Total,40,30\n0,b,5,5\nAverage:,,11,9\n", says: "a.txt:5 is skipped as a row of totals, with 1 more"},
	"foreign total":    {text: "player,time,x,y\na,0,0,0\nb,0,5,5\na,10,20,0\na,20,20,30\nRazem,30,45,35\n", says: "a.txt:6 is skipped"},
	"joined totals":    {text: "id,t,x,y,z\na,0,0,70,0\na,10,20,70,0\nTotal,10,20,140,0\na,20,20,70,30\nb,0,5,70,5\nTotal,20,25,140,35\n", says: "a.txt:7 is skipped"},
	"numbered days":    {text: "id,date,time,x,y\n1,45475,00:00:15,20,30\n1,45475,00:00:05,20,0\n2,45474,23:59:55,5,5\n1,45474,23:59:55,0,0\n", says: "2 recorded"},
	"player Sum":       {text: "player,time,x,y\nSum,0,0,0\nb,0,5,5\nSum,10,20,0\nSum,20,20,30\n", says: `may sum up others: "Sum", "b"`},
	"y is height":      {text: "id,t,x,y,z\n1,0,0,70,0\n2,0,5,71,5\n1,10,20,72,0\n1,20,20,,30\n", says: "the ground is xz"},
	"z is height":      {text: "id,t,x,y,z\n1,0,0,0,70\n2,0,5,5,71\n1,10,20,0,72\n1,20,20,30,\n", says: "the ground is xy"},
	"altitude":         {text: "id,t,x,y,z (ft)\n1,0,0,0,0\n2,0,5,5,900\n1,10,20,0,0\n1,20,20,30,0\n", says: `from "x", "y";`},
	"northing":         {text: "id,t,easting,northing,z\n1,0,0,0,0\n2,0,5,5,900\n1,10,20,0,0\n1,20,20,30,0\n", says: `"northing";`},
	"chosen ground":    {"id,t,x,y,z\n1,0,0,0,0\n2,0,5,900,5\n1,10,20,0,0\n1,20,20,0,30\n", `from "x", "z"`, Spec{Ground: "xz"}},
	"x is height":      {"id,t,x,y,z\n1,0,7,0,0\n2,0,7,5,5\n1,10,7,20,0\n1,20,7,20,30\n", `from "y", "z"`, Spec{Ground: "YZ"}},
	"frames":           {"id,Frame,date,x,y\n1,100,2024-06-30,0,0\n2,100,2024-06-30,5,5\n1,400,2024-06-30,20,0\n1,700,2024-06-30,20,30\n", `"Frame" at 30 a second`, Spec{FrameRate: 30}},
	"ticks":            {"id,time (ticks),x,y\n1,0,0,0\n2,0,5,5\n1,5,20,0\n1,10,20,30\n", "at 0.5 a second", Spec{FrameRate: 0.5}},
	"blank position":   {text: "id,t,x,y\n1,0,0,0\n2,0,5,5\n1,4,,\n1,7,NA,9\n3,7,,\n1,10,20,0\n1,20,20,30\n", says: "missing samples (3 of 7)"},
	"numbered pairs":   {text: "t,x1,y1,x2,y2\n0,0,0,5,5\n10,20,0,,\n20,20,30,5,5\n", says: `titles: "1", "2"`},
	"named pairs":      {text: "id;t;Ann X (cm);Bo X (cm);Ann Y (cm);Bo Y (cm);annVelX\n1;0;0;500;0;500;1\n2;10;2000;500;0;500;1\n3;20;2000;500;3000;500;1\n", says: `"ann", "bo"`},
	"triples":          {text: "t,a.x,a.y,a.z,x_x,x_y,x_z\n0,0,1,0,5,1,5\n10,20,1,0,5,1,5\n20,20,1,30,5,1,5\n", says: "the ground is xz"},
	"one titled pair":  {text: "id,t,world_x,world_y,vel_x,vel_y\n1,0,0,0,1,1\n2,0,5,5,1,1\n1,10,20,0,1,1\n1,20,20,30,1,1\n", says: `"world_x", "world_y";`},
	"dates and clocks": {text: "id,date,time,x,y\n1,2024-07-01,00:00:15,20,30\n1,2024-07-01,00:00:05,20,0\n2,2024-06-30,23:59:55,5,5\n1,2024-06-30,23:59:55,0,0\n", says: `times from "time"`},
	"Godot":            {text: "ticks_msec,node,x,y\n0,a,0,0\n0,b,5,5\n10000,a,20,0\n20000,a,20,30\n", says: "units of 1ms"},
	"Unity":            {text: "Time.time,gameObject.name,x,y\n0,a,0,0\n0,b,5,5\n10,a,20,0\n20,a,20,30\n", says: `players from "gameObject.name"`},
	"Netcode":          {text: "Time,ClientId,X,Y\n0,0,0,0\n1,1,5,5\n10,0,20,0\n20,0,20,30\n", says: `players from "ClientId"`},
	"Unreal":           {text: "---,Time,Actor,X,Y\nr0,0,a,0,0\nr1,0,b,5,5\nr2,10,a,20,0\nr3,20,a,20,30\n", says: `columns not used: "---"`},
	"comment":          {text: "id,t,x,y\n1,0,0,0\n2,0,5,5\n# 3,0,9,9\n1,10,20,0\n1,20,20,30\n", says: `comments: 4 "# 3,0,9,9"`},
	"quoted hash":      {text: "id,t,x,y\n\"# 1\",0,0,0\nb,0,5,5\n\"# 1\",10,20,0\n\"# 1\",20,20,30\n", says: "2 recorded"},
	"settled units":    {"# units: cm, ms\nid,t,x,y\n1,0,0,0\n2,0,500,500\n1,1e4,2000,0\n1,2e4,2000,3000\n", "0.01 m", Spec{Scale: 0.01, TimeUnit: "ms"}},
	"moved":            {text: "id,t,x,y\n1,0,-7,0\n2,0,-2,5\n1,10,13,0\n1,20,13,30\n", says: "the world starts at -7,0 m"},
	"DisasterArea":     {text: strings.ReplaceAll("0.0 0 0 0 10.0 20 0 2 20.0 20 30 1 0.0 5 5 0 ", " ", "\n"), says: "DisasterArea"},
	"BonnMotion, tabs": {text: "\n#3D\n0.0\t0\t0\t9\t10\t20\t0\t9\t20\t20\t30\t9\n0.0\t5\t5\t1\n", says: "BonnMotion"},
	"ns-2 on slopes": {says: "ns-2", text: `$node_(0) set X_ 0
$node_(0) set Y_ 0
$node_(0) set Z_ 5
$node_(1) set X_ 5
$node_(1) set Y_ 5
$ns_ at 0 "$node_(0) setdest 40 0 35 2.5"
$ns_ at 10 "$node_(0) setdest 20 30 60 5"
`},
}

func TestWhatAFileLeavesOpenIsReadRightAndStated(t *testing.T) {
	for name, c := range statedWalks {
		t.Run(name, func(t *testing.T) {
			f, err := replayOf(t, "a.txt", c.text, c.spec)
			if err != nil {
				t.Fatal(err)
			}
			checkSameWalk(t, f)
			if !strings.Contains(f.Recording(), c.says) {
				t.Errorf("%s\ndoes not say %s", f.Recording(), c.says)
			}
		})
	}
}

const ns2Start = "$node_(0) set X_ 0\n$node_(0) set Y_ 0\n"

func TestAStatedSpeedIsNeverATeleport(t *testing.T) {
	for _, speed := range []float64{51, 77, MaxSpeed} {
		for name, c := range map[string]struct {
			text string
			spec Spec
		}{
			"a.tcl":       {ns2Start + fmt.Sprintf(`$ns_ at 0 "$node_(0) setdest 1000.001 0 %v"`, speed), Spec{JumpSpeed: 10}},
			"a.movements": {text: fmt.Sprint("0 0 0 2 ", 2*speed, " 0")},
		} {
			f, err := replayOf(t, name, c.text, c.spec)
			if err != nil {
				t.Fatal(err)
			}
			checkMotion(t, f.Mover(0), time.Second, speed, 0, speed, 0)
		}
	}
}

func TestSpeedsThatTheWireCannotCarryAreRefused(t *testing.T) {
	_, modelErr := NewField(Spec{Speed: 321}, 1000, 1)
	_, tableErr := replayOf(t, "a.csv", "t,x,y\n0,0,0\n1,400,0\n", Spec{JumpSpeed: 1000})
	_, scriptErr := replayOf(t, "a.tcl", ns2Start+`$ns_ at 0 "$node_(0) setdest 0 900 321"`, Spec{})
	_, scaledErr := replayOf(t, "a.tcl", ns2Start+`$ns_ at 0 "$node_(0) setdest 9 0 4"`, Spec{Scale: 100})
	for _, err := range []error{modelErr, tableErr, scriptErr, scaledErr} {
		if err == nil || !strings.Contains(err.Error(), "320 m/s") || !strings.Contains(err.Error(), "position update") {
			t.Errorf("error %v", err)
		}
	}
}

func TestAFolderHasOneGroundAndStatesEachUnit(t *testing.T) {
	dir := writeFiles(t, map[string]string{
		"climber.csv": "t,x,y,z\n0,0,0,40\n10,0,8,40\n", "walker.csv": "time_ms,x_cm,y_cm,z_cm\n0,0,0,0\n10000,0,0,9000\n",
	})
	f := fieldOf(t, Spec{File: dir}, 0)
	checkMotion(t, f.Mover(0), 5*time.Second, 0, 40, 0, 0)
	checkMotion(t, f.Mover(1), 5*time.Second, 0, 45, 0, 9)
	if !strings.Contains(f.Recording(), "units of 1 m") || !strings.Contains(f.Recording(), "units of 0.01 m") {
		t.Error(f.Recording())
	}
}

func TestManyFilesGiveAShortReading(t *testing.T) {
	files := map[string]string{}
	for i := range 100 {
		files[fmt.Sprint(i, ".csv")] = "t,x,y\n0,0,0\n1,,\n"
	}
	reading := fieldOf(t, Spec{File: filepath.Join(writeFiles(t, files), "*.csv")}, 0).Recording()
	if strings.Count(reading, "; ") > 20 || !strings.HasSuffix(reading, "and more") {
		t.Error(reading)
	}
}

var openTracks = map[string]struct {
	text string
	spec Spec
}{
	"either may be height: set mobility.ground": {text: "t,x,y,z\n0,0,0,0\n10,0,20,30\n"},
	"no z column":                           {"t,x,y\n0,1,2\n", Spec{Ground: "xz"}},
	"must be xy, xz or yz":                  {"t,x,y\n0,1,2\n", Spec{Ground: "up"}},
	"set mobility.frame_rate":               {text: "frame,x,y\n0,1,2\n"},
	"has no column of frames":               {"time,x,y\n0,1,2\n", Spec{FrameRate: 20}},
	"frame rate -1":                         {"frame,x,y\n0,1,2\n", Spec{FrameRate: -1}},
	"is the frame rate right":               {"frame,x,y\n1e18,1,2\n", Spec{FrameRate: 20}},
	"leave the frame rate":                  {ns2Start, Spec{FrameRate: 20}},
	"every row has a blank":                 {text: "t,x,y\n0,1,\n1,,2\n"},
	"a.txt:3: 4 cells in a row of 5":        {text: "id t x y hp\n1 0 1 2 99\n1 1 2 99\n1 2 1 2 99\n"},
	`no y column for "2"`:                   {text: "t,x1,y1,x2\n0,1,2,3\n"},
	"are the same player's x":               {text: "t,a_x,a_y,x_a\n0,1,2,3\n"},
	"title the one to replay":               {text: "id,t,head_x,head_y,aim_x,aim_y\n1,0,1,2,3,4\n1,1,1,2,3,4\n"},
	"a.txt:4: 7.5 is no status":             {text: "0\n1\n1\n7.5\n2\n2\n"},
	"ends inside a waypoint":                {text: "0\n1\n1\n0\n5\n"},
	`a.txt:2: "# 1" may be a name`:          {text: "player,t,x,y\n# 1,0,1,2\nbo,0,3,4\n"},
	`a.txt:2: "# 7" may be a name`:          {text: "player;t;x;y\n# 7;0;1;2\n"},
	"decimal commas":                        {text: "t,x,y\n0,0,1,5,2,5\n"},
	"add the line #3D":                      {text: "0 0 0 0 20 40 0 0 40 80 0 0\n"},
	"if the file has z too":                 {text: "0 9 9 1 20 40 9 1\n"},
	"names another unit than m,":            {text: "# units: centimetres\nt,x,y\n0,1,2\n"},
	"names another unit than s,":            {text: "Times in ms\nt,x,y\n0,1,2\n"},
	`"Spieler" seems to tell players apart`: {text: "t,hp,Spieler,x,y\n0,9,a,0,0\n1,9,b,30,0\n2,8,a,1,0\n3,7,b,31,0\n4,7,a,2,0\n5,7,b,32,0\n"},
	"out of order":                          {text: "3\n1\n1\n0\n"},
}

func TestAmbiguousTracksAreRefusedWithTheCause(t *testing.T) {
	for want, c := range openTracks {
		if _, err := replayOf(t, "a.txt", c.text, c.spec); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("error %v, want %q", err, want)
		}
	}
	if _, err := replayOf(t, "a.movements", "0 1 1\n5 2 2\n", Spec{}); err == nil || !strings.Contains(err.Error(), "one waypoint a line") {
		t.Errorf("a table named as BonnMotion's: error %v", err)
	}
	if err := (Spec{Ground: "xz"}).Validate(); err == nil || !strings.Contains(err.Error(), "needs a file") {
		t.Errorf("a ground with no file: error %v", err)
	}
}

func TestColumnsThatTellNoPlayersApartAreOnlyNamed(t *testing.T) {
	f, err := replayOf(t, "a.csv", "t,foot,life,x,y\n0,l,1,0,0\n1,r,1,1,0\n2,l,1,2,0\n3,r,2,900,0\n4,l,2,901,0\n5,r,2,902,0\n", Spec{})
	if err != nil {
		t.Fatal(err)
	}
	if !strings.Contains(f.Recording(), `columns not used: "foot", "life"`) {
		t.Error(f.Recording())
	}
}
