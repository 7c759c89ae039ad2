package trace

import (
	"bytes"
	"slices"
	"testing"
	"time"
)

func BenchmarkCapture(b *testing.B) {
	packets := slices.Repeat(match(), 1000)
	content := ethernet.capture(packets)
	b.SetBytes(int64(len(content)))
	for b.Loop() {
		r := captureReader{pass: newPass(Options{}), decoder: newDecoder(), known: map[endpoints]*captureFlow{}}
		r.visit = func(flow int, at time.Duration, size int) { r.flows[flow].add(at, size) }
		succeed(r.readFrames(b.Context(), bytes.NewReader(content), false))
	}
	b.ReportMetric(float64(b.N*len(packets))/b.Elapsed().Seconds()/1e6, "Mpackets/s")
}
