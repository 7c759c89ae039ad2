package overlay

import (
	"testing"
	"time"
)

func TestTheQuickestMessageIsTheReferenceForFifteenToThirtySeconds(t *testing.T) {
	var c clock
	c.observe(0, 0, asDatagram)
	for second := range 40 {
		sent := time.Duration(second+1) * time.Second
		want := 100 * time.Millisecond
		if sent > 30*time.Second {
			want = 0
		}
		if excess, _ := c.observe(sent+100*time.Millisecond, stampOf(sent), asDatagram); excess != want {
			t.Errorf("after %v on a slower path, a message is %v late", sent, excess)
		}
	}
}

func TestAQuickerMessageBecomesTheReferenceAtOnceAndOutlastsItsWindow(t *testing.T) {
	var c clock
	for _, m := range []struct{ sent, delay, late int }{{0, 90, 0}, {1000, 40, 0}, {2000, 60, 20}, {16000, 60, 20}, {17000, 60, 20}} {
		excess, _ := c.observe(time.Duration(m.sent+m.delay)*time.Millisecond, uint16(m.sent), asDatagram)
		if excess.Milliseconds() != int64(m.late) {
			t.Errorf("%+v: it is %v late", m, excess)
		}
	}
}

func TestOnlyADatagramOverFiveSecondsLateMeansThatAClockHasJumped(t *testing.T) {
	for _, m := range []struct {
		delay, late time.Duration
		reliable    bool
	}{{4 * time.Second, 4 * time.Second, asDatagram}, {6 * time.Second, 0, asDatagram}, {6 * time.Second, 6 * time.Second, reliably}} {
		var c clock
		c.observe(0, 0, asDatagram)
		if excess, _ := c.observe(time.Second+m.delay, 1000, m.reliable); excess != m.late {
			t.Errorf("%+v: it is %v late", m, excess)
		}
	}
}

func TestTheLaterStampIsTheNewsAndOfTwoAlikeTheDatagram(t *testing.T) {
	var c clock
	for i, m := range []struct {
		stamp            uint16
		reliable, newest bool
	}{{10, reliably, true}, {10, reliably, true}, {10, asDatagram, true}, {10, reliably, false}, {9, asDatagram, false}, {11, reliably, true}} {
		if _, newest := c.observe(time.Second, m.stamp, m.reliable); newest != m.newest {
			t.Errorf("message %d is the newest: %v", i, newest)
		}
	}
}

func TestAClockThatLeapsAheadIsFollowedEvenIfItsStampWraps(t *testing.T) {
	var c clock
	c.observe(0, 0, asDatagram)
	if _, newest := c.observe(3*time.Second, 34_000, asDatagram); !newest {
		t.Error("its message counts as old")
	}
}
