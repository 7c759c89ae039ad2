package overlay

import "testing"

func TestAReceiptThatIsStaleOrForPiecesNeverSentConfirmsNothing(t *testing.T) {
	var b outbox
	for range 3 {
		b.add(0, nil, 0)
		b.takeUnpaced(0)
	}
	for _, next := range []uint16{2, 1, 4} {
		if b.confirm(0, next); b.backlog != 32 {
			t.Errorf("after a receipt up to %d the backlog is %d B", next, b.backlog)
		}
	}
}

func TestAnOutboxAllocatesNothingForATrickle(t *testing.T) {
	var b outbox
	allocations := testing.AllocsPerRun(10, func() {
		b.add(0, nil, 0)
		b.confirm(0, b.takeUnpaced(0).Seq+1)
	})
	if allocations != 0 {
		t.Errorf("%v for each message", allocations)
	}
}
