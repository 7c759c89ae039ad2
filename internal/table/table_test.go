package table

import (
	"bytes"
	"compress/gzip"
	"io"
	"math"
	"slices"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"
)

func tableOf(t *testing.T, text string) *Table {
	t.Helper()
	table, err := Parse("a.csv", strings.NewReader(text))
	if err != nil {
		t.Fatal(err)
	}
	return table
}

func zipped(r io.Reader) string {
	var b bytes.Buffer
	w, _ := gzip.NewWriterLevel(&b, gzip.BestSpeed)
	_, _ = io.Copy(w, r)
	_ = w.Close()
	return b.String()
}

func utf16(text string) string {
	encoded, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(text)
	return encoded
}

const plainTable = "name,size\na,1234.5\nb,-2\n"

var savedTables = map[string]string{
	"plain":            plainTable,
	"Windows":          "\ufeffname,size\r\na,1234.5\r\nb,-2\r\n",
	"old Mac":          "name,size\ra,1234.5\rb,-2",
	"UTF-16":           utf16("name\tsize\na\t1234.5\nb\t-2\n"),
	"gzip":             zipped(strings.NewReader(plainTable)),
	"decimal comma":    "sep=;\nname;size\na;1.234,5\nb;\u22122\n",
	"quoted thousands": "name, size\na, \"1,234.5\"\nb, -2.0\n",
	"spaced thousands": "name|size\na|1\u00a0234,5\nb|-2e0\n",
	"aligned":          "name     size\n  a    1234.5\n  b        -2\n",
	"title":            "Sizes, as measured\n\nname,kind,size\na,x,1234.5\n,,\n \nb,y,-2\n",
	"padded title":     "Sizes,,\nExported,2024-06-30,\nname,size,n\na,1234.5,1\nb,-2,1\n",
	"comments":         "# made by \"a tool\nname,size\na,1234.5\n# c,3\nb,-2\n",
	"hash names":       "#name,size\n#1,1234.5\n#2,-2\n",
	"spelled titles":   "Name , SIZE (bytes) ,\na,1234.5,\nb,-2,\n",
	"joined":           "name,size\na,1234.5\nname,size\nb,-2\n",
	"one column":       "My sizes\nsize_bytes\n1234.5\n-2\n",
}

func sizesOf(text string) ([]float64, error) {
	t, err := Parse("a.csv", strings.NewReader(text))
	if err != nil {
		return nil, err
	}
	c, err := t.Require("size", "length")
	if err != nil {
		return nil, err
	}
	return c.Numbers()
}

func TestTablesReadTheSameHoweverTheyWereSaved(t *testing.T) {
	for name, text := range savedTables {
		if got, err := sizesOf(text); err != nil || !slices.Equal(got, []float64{1234.5, -2}) {
			t.Errorf("%s: %v, %v", name, got, err)
		}
	}
}

func TestTheRestOfTheTableSettlesAThousandsMark(t *testing.T) {
	for text, want := range map[string]float64{
		"size;b\n1,234;0,5\n": 1.234, "size;b\n1,234;0.5\n": 1234, "size;b\n1.234;0,5\n": 1234, "size;b\n1.234;1\n": 1.234,
		"size,host\n1.234,192.168.100.200\n": 1.234,
	} {
		if got, err := sizesOf(text); err != nil || got[0] != want {
			t.Errorf("%q: %v, %v, want %v", text, got, err, want)
		}
	}
}

func TestBadTablesNameTheCause(t *testing.T) {
	for want, text := range map[string]string{
		"holds no rows":                       "name,size\n",
		"has no header row":                   "1,2\n3,4\n",
		`a.csv:1: no size column among "a, b`: "a,b\n1,2\n",
		`a.csv:3: size: "12 kB" is not a`:     "name,size\na,1\nb,12 kB\n",
		`a.csv:2: size: "Inf" is not a`:       "n,size\n1,Inf\n",
		`a.csv:3: size: "#DIV/0!"`:            "size,n\n1,1\n#DIV/0!,2\n",
		"a.csv:3: size has no value":          "name,size\na,1\nb,\n",
		"a.csv:2: size has no value":          "name,size\na,n/a\nb,1\nc,2\n",
		"decimal mark or a thousands mark":    "name;size\na;1,234\n",
		"a.csv:3: 3 cells under a header":     "name,size\na,1\nb,2,5\n",
		"two columns are titled":              "size,Size\n1,2\n",
		"line 2":                              "name,size\n\"a,1\n",
		"not UTF-8 text":                      "PK\x03\x04\x00\x00",
		"unexpected EOF":                      savedTables["gzip"][:20],
		"line 2 is longer than the limit":     "size\n" + strings.Repeat("1,", maxLine),
		"row that starts on line 3 is longer": "n,size\n\n1,\"" + strings.Repeat("one_line_of_a_cell\n", maxLine/16),
		"limit of 10000 columns":              strings.Repeat("a,", maxColumns+1),
		"limit of 4000000 lines":              strings.Repeat("\n", maxLines+1),
	} {
		if _, err := sizesOf(text); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("error %.200v, want %q", err, want)
		}
	}
}

func TestAGzipBombIsRefusedUnread(t *testing.T) {
	bomb := strings.NewReader(strings.Repeat(zipped(strings.NewReader(strings.Repeat("1\n", 1<<19))), 1000))
	if _, err := decodeText("bomb", bomb, 1<<20); err == nil || !strings.Contains(err.Error(), "limit of 1 MiB") {
		t.Errorf("error %v", err)
	}
	if read := bomb.Size() - int64(bomb.Len()); read > bomb.Size()/100 {
		t.Errorf("read %d of %d bytes", read, bomb.Size())
	}
}

func TestTablesWithoutAHeaderKeepTheirFirstRow(t *testing.T) {
	for _, text := range []string{"0\t27\tann\n5\t28\tbo\n", "Trace\n0 27 ann\n5 28 bo\n", "ann,27,\nbo,28,1\n"} {
		table := tableOf(t, text)
		if got, err := table.Column(1).Numbers(); table.Header() != nil || table.Len() != 2 || table.Width() != 3 || !slices.Equal(got, []float64{27, 28}) {
			t.Errorf("%q: header %q, %v, %v", text, table.Header(), got, err)
		}
	}
}

func TestOptionalCellsUnitsAndTexts(t *testing.T) {
	table := tableOf(t, "Player Name,rtt_ms\nZoe\u0308,NA\nZo\u00eb,7\n")
	rtt, _ := table.Find("RTT")
	if got, err := rtt.Optional().Numbers(); err != nil || !math.IsNaN(got[0]) || got[1] != 7 || rtt.Unit() != "ms" {
		t.Errorf("%v in %q, %v", got, rtt.Unit(), err)
	}
	if names, _ := table.Find("player_name"); names.Texts()[0] != names.Texts()[1] {
		t.Errorf("one name reads as two: %q", names.Texts())
	}
}

var savedMatrices = []string{
	"0 1.5 2\n3 0 4\n5 6 0\n",
	"Round trips\n0;1,5;2\n3;0;4\n5;6;0\n",
	",a,b,c\na,0,1.5,2\nb,3,0,4\nc,5,6,0\n",
	"from,c,a,b\na,2,0,1.5\nb,4,3,0\nc,0,5,6\n",
	"a b c\na 0 1.5 2\nb 3 0 4\nc 5 6 0\n",
	"a,b,c\n0,1.5,2\n3,0,4\n5,6,0\n",
	"a,0,1.5,2\nb,3,0,4\nc,5,6,0\n",
	",71,72,9\n71,0,1.5,2\n72,3,0,4\n9,5,6,0\n",
	",0,1,2\n0,0,1.5,2\n1,3,0,4\n2,5,6,0\n",
}

func TestMatricesWithAndWithoutLabels(t *testing.T) {
	for _, text := range savedMatrices {
		m, err := tableOf(t, text).Matrix()
		if got := slices.Concat(m.Cells...); err != nil || !slices.Equal(got, []float64{0, 1.5, 2, 3, 0, 4, 5, 6, 0}) {
			t.Errorf("%q: %v, %v", text, m.Cells, err)
		}
	}
	for text, want := range map[string]string{
		"0 1 2\n1 0 2\n":             "2 rows and 3 columns",
		"0 1 2\n1 0 x\n2 1 0\n":      `a.csv:2: column 3: "x"`,
		"0 1 2\n1 0\n2 1 0\n":        "a.csv:2: 2 cells",
		"0 1 2\n1 0 2\n2 1 0\n4 4\n": "4 rows and 3 columns",
	} {
		if _, err := tableOf(t, text).Matrix(); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: error %v, want %q", text, err, want)
		}
	}
}

func FuzzTable(f *testing.F) {
	for _, text := range savedTables {
		f.Add(text)
	}
	for _, text := range savedMatrices {
		f.Add(text)
	}
	for cell := range spelledTimes {
		f.Add("t;n\n" + cell + ";1\n")
	}
	f.Fuzz(func(t *testing.T, text string) {
		table, err := Parse("fuzz", strings.NewReader(text))
		if err != nil {
			return
		}
		for i := range min(table.Width(), 4) {
			numbers, err := table.Column(i).Numbers()
			if err == nil && (len(numbers) != table.Len() || slices.ContainsFunc(numbers, func(v float64) bool { return math.IsNaN(v - v) })) {
				t.Errorf("numbers %v", numbers)
			}
			if times, err := table.Column(i).Times(TimeOptions{Unit: 1000}); err == nil && slices.Contains(times, Missing) {
				t.Errorf("times %v", times)
			}
		}
		if m, err := table.Matrix(); err == nil && len(m.Cells[0]) != len(m.Cells) {
			t.Errorf("matrix %v", m.Cells)
		}
	})
}
