package table

import (
	"fmt"
	"runtime"
	"strings"
	"testing"
	"testing/iotest"
)

func TestALimitEndsTheReading(t *testing.T) {
	for want, text := range map[string]string{
		"line 1 is longer":  strings.Repeat("a", 4*sampleBytes),
		"a quote left open": "a,b\n" + strings.Repeat("\"\n\",,,,,,,,,", sampleBytes/2),
		"10000 columns":     strings.Repeat(strings.Repeat("1,", 2*maxColumns)+"\n", 200),
	} {
		source := strings.NewReader(text)
		if _, err := Parse("a.csv", source); err == nil || !strings.Contains(err.Error(), want) || source.Len() < len(text)/2 {
			t.Errorf("error %v with %d of %d bytes unread, want %q", err, source.Len(), len(text), want)
		}
	}
}

func TestLineEndsMayBeSplitBetweenReads(t *testing.T) {
	got, err := decodeText("a", iotest.OneByteReader(strings.NewReader("abc\r\nd\re\r\r\n\nf")), 100)
	if want := "abc\nd\ne\n\n\nf"; got != want || err != nil {
		t.Errorf("got %q, %v, want %q", got, err, want)
	}
}

func TestSmallLimitsAreNamedInKiB(t *testing.T) {
	if _, err := decodeText("a", strings.NewReader(strings.Repeat("a", 1025)), 1024); err == nil || !strings.Contains(err.Error(), "limit of 1 KiB") {
		t.Errorf("error %v", err)
	}
}

func TestALongTableKeepsItsRowsInLittleMoreThanTheirSize(t *testing.T) {
	const rows = 50_000
	var text strings.Builder
	text.WriteString("row,size,note\n")
	for i := range rows {
		fmt.Fprintf(&text, "%d,%d,\"two\nlines\"\n", i, i%7)
	}
	before := liveBytes()
	table := tableOf(t, text.String())
	if held := liveBytes() - before; held > 2*text.Len() {
		t.Errorf("%d bytes of text are held in %d", text.Len(), held)
	}
	numbers, err := table.Column(0).Numbers()
	if err != nil || len(numbers) != rows {
		t.Fatalf("%d rows, %v", len(numbers), err)
	}
	for i, note := range table.Column(2).Texts() {
		if line := table.rows.line(i); numbers[i] != float64(i) || note != "two\nlines" || line != 2*i+2 {
			t.Fatalf("row %d is %v, %q, on line %d", i, numbers[i], note, line)
		}
	}
}

func liveBytes() int {
	var stats runtime.MemStats
	runtime.GC()
	runtime.ReadMemStats(&stats)
	return int(stats.HeapAlloc)
}
