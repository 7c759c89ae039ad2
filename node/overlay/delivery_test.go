package overlay

import (
	"errors"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/quon/quon/geom"
	"github.com/quon/quon/node/protocol"
	"github.com/quon/quon/node/wire"
)

// annAndBob stand 10 m apart, over a link that bob dialled. Ann has the lower ID.
func annAndBob(t *testing.T) (m *mesh, ann, bob *player) {
	m = newMesh(t, Adaptive)
	ann = m.start(protocol.Config{ID: idOf("ann"), Seed: 1, Position: &geom.Point{X: 100, Y: 100}})
	bob = m.start(protocol.Config{ID: idOf("bob"), Seed: 2, Position: &geom.Point{X: 110, Y: 100}})
	m.run(5 * time.Second)
	return m, ann, bob
}

func (p *player) recordOf(other *player) *peer { return p.table.peers[other.id()] }

func (p *player) updateNow(to *player) {
	p.env.now = p.clock()
	p.sender.sendUpdate(p.recordOf(to))
}

func (p *player) sendBytes(to *player, size int) {
	p.mesh.t.Helper()
	if err := p.Send(p.clock(), to.id(), make([]byte, size), reliably); err != nil {
		p.mesh.t.Fatal(err)
	}
}

func (p *player) broadcastBytes(size int) {
	p.mesh.t.Helper()
	if _, err := p.Broadcast(p.clock(), make([]byte, size), reliably); err != nil {
		p.mesh.t.Fatal(err)
	}
}

// messageSizes are those of the game messages that the player has got.
func (p *player) messageSizes() (sizes []int) {
	for _, e := range p.events {
		if e.Kind == protocol.Message {
			sizes = append(sizes, len(e.Data))
		}
	}
	return sizes
}

// pacedTo says of each piece on its way to another player whether it is paced.
func (p *player) pacedTo(other *player) (paced []bool) {
	for _, piece := range p.recordOf(other).outbox.sent {
		paced = append(paced, piece.flags.Has(wire.Paced))
	}
	return paced
}

// blockStream loses a player's reliable messages, and lets its datagrams through.
func (p *player) blockStream() {
	p.mesh.drops = func(from, _ *player, reliable bool) bool { return from == p && reliable }
}

// timeToDrop calls each every 100 ms, until the player has seen the other leave.
func (p *player) timeToDrop(other *player, each func()) time.Duration {
	start := p.mesh.now
	for !strings.Contains(p.story(other), "L") && p.mesh.now-start < time.Minute {
		each()
		p.mesh.run(100 * time.Millisecond)
	}
	return p.mesh.now - start
}

func TestPiecesGoAgainOnANewLinkBeforeAnyThatItsHelloMakesRoomFor(t *testing.T) {
	m, ann, bob := annAndBob(t)
	ann.connect(bob, func() {})
	ann.sendBytes(bob, 1200)
	ann.sendBytes(bob, 1) // bob's hello will carry the receipt for these two
	m.drops = func(_, _ *player, reliable bool) bool { return reliable }
	ann.sendBytes(bob, 20000)
	m.run(60 * time.Millisecond)
	m.drops = nil
	if m.run(2 * time.Second); bob.story(ann) != "Emmm" || !slices.Equal(bob.messageSizes(), []int{1200, 1, 20000}) {
		t.Errorf("bob saw %s, with sizes %v", bob.story(ann), bob.messageSizes())
	}
}

func TestNothingGoesOnALinkThatHasYetToBeGreeted(t *testing.T) {
	m, ann, bob := annAndBob(t)
	old := ann.recordOf(bob).conn
	ann.connect(bob, func() {})
	ann.blockStream()
	ann.sendBytes(bob, 1)
	m.drops = nil
	m.run(3 * oneWay)
	old.Down(m.now)
	ann.sendBytes(bob, 2)
	if copies, err := ann.Broadcast(m.now, nil, asDatagram); copies != 0 || err != nil {
		t.Errorf("%d copies, and %v", copies, err)
	}
	if m.run(time.Second); bob.story(ann) != "Emm" || !slices.Equal(bob.messageSizes(), []int{1, 2}) {
		t.Errorf("bob saw %s, with sizes %v", bob.story(ann), bob.messageSizes())
	}
}

func TestABroadcastThatWasGivenUpDoesNotReturnOnANewLink(t *testing.T) {
	m, ann, bob := annAndBob(t)
	ann.blockStream()
	ann.broadcastBytes(10)
	m.drops = nil
	ann.move(170, 100, 0, 0)
	m.run(time.Second)
	ann.move(100, 100, 0, 0)
	m.run(time.Second)
	ann.connect(bob, func() {})
	if m.run(4 * time.Second); bob.story(ann) != "ELE" || ann.recordOf(bob).outbox.backlog != 0 {
		t.Errorf("bob saw %s, and %d B wait", bob.story(ann), ann.recordOf(bob).outbox.backlog)
	}
}

func TestHalfABroadcastIsNotJoinedToTheNextMessage(t *testing.T) {
	m, ann, bob := annAndBob(t)
	ann.broadcastBytes(60000)
	ann.sendBytes(bob, 3000)
	ann.move(170, 100, 0, 0)
	if m.run(2 * time.Second); !slices.Equal(bob.messageSizes(), []int{3000}) || ann.Stats().Undelivered != 1 {
		t.Errorf("bob got %v, and ann counts %d as undelivered", bob.messageSizes(), ann.Stats().Undelivered)
	}
}

func TestSmallMessagesGoUnpacedUntilFourPiecesAwaitAReceipt(t *testing.T) {
	m, ann, bob := annAndBob(t)
	ann.blockStream()
	for range 5 {
		ann.sendBytes(bob, 1100)
		m.run(300 * time.Millisecond)
	}
	if paced := ann.pacedTo(bob); !slices.Equal(paced, []bool{false, false, false, false, true}) {
		t.Errorf("paced: %v", paced)
	}
}

func TestASmallMessageIsPacedIfTheUplinkIsSlowOrAnotherWaits(t *testing.T) {
	_, ann, bob := annAndBob(t)
	ann.delivery.uplink.window.size = 600
	ann.sendBytes(bob, 1000)
	ann.sendBytes(bob, 1)
	if paced := ann.pacedTo(bob); !slices.Equal(paced, []bool{true, true}) {
		t.Errorf("paced: %v", paced)
	}
}

func TestAClearPathCarriesAMebibyteInTenRoundTrips(t *testing.T) {
	m, ann, bob := annAndBob(t)
	for range 16 {
		ann.sendBytes(bob, 64<<10)
	}
	if m.run(20 * oneWay); len(bob.messageSizes()) != 16 {
		t.Errorf("%d of 16 have come", len(bob.messageSizes()))
	}
}

func TestAReceiptGetsItsOwnPacketOnceAFullPieceIsOwed(t *testing.T) {
	for size, want := range map[int]int{1099: 1131, 1100: 0, 1101: 0} {
		m, ann, bob := annAndBob(t)
		ann.sendBytes(bob, size)
		m.run(2 * oneWay)
		if n, _ := ann.neighbor(bob); n.Backlog != want {
			t.Errorf("a round trip after %d B, the backlog is %d", size, n.Backlog)
		}
	}
}

func TestAGoodbyeSettlesAReceiptThatWasLost(t *testing.T) {
	for _, senderLeaves := range []bool{true, false} {
		m, ann, bob := annAndBob(t)
		bob.blockStream()
		ann.sendBytes(bob, 1100)
		m.run(2 * oneWay)
		m.drops = nil
		if senderLeaves {
			ann.Leave(ann.clock())
		} else {
			bob.Leave(bob.clock())
		}
		if m.run(time.Second); ann.story(bob) != "EL" {
			t.Errorf("the sender leaves: %v; it saw %s", senderLeaves, ann.story(bob))
		}
	}
}

func TestAStreamThatCarriesNothingIsGivenUpAfterFiveSeconds(t *testing.T) {
	// Those of 100 B go unpaced at first, and paced once they are many.
	for size, least := range map[int]time.Duration{1: 4400, 100: 4400, 2000: 4700} {
		_, ann, bob := annAndBob(t)
		ann.blockStream()
		if took := ann.timeToDrop(bob, func() { ann.sendBytes(bob, size) }); took < least*time.Millisecond || took > 5*time.Second {
			t.Errorf("with messages of %d B it took %v", size, took)
		}
	}
}

func TestAPlayerWhoseOwnUplinkIsOverrunWaitsTwelveSecondsForAReceipt(t *testing.T) {
	for _, size := range []int{1, 2000} {
		m, ann, bob := annAndBob(t)
		ann.blockStream()
		ann.sendBytes(bob, size)
		ann.delivery.uplink.overrunTo = m.now + time.Hour
		if took := ann.timeToDrop(bob, func() {}); took.Round(time.Second) != 12*time.Second {
			t.Errorf("with %d B it took %v", size, took)
		}
	}
}

func TestAStalledLinkIsProbedLongBeforeAHeartbeatIsOverdue(t *testing.T) {
	m, ann, bob := annAndBob(t)
	bob.blockStream()
	ann.sendBytes(bob, 2000)
	if m.run(time.Second); ann.recordOf(bob).outbox.backlog != 0 {
		t.Error("no probe has fetched the receipt that was lost")
	}
}

func TestReceiptsThatAreLateOnTheirWayBackDoNotCloseTheWindow(t *testing.T) {
	m, ann, bob := annAndBob(t)
	ann.sendBytes(bob, 4000)
	m.streamDelay = 200 * time.Millisecond // the pieces have left already
	if m.run(time.Second); ann.delivery.uplink.window.size <= 4528 {
		t.Errorf("the window is %d B", ann.delivery.uplink.window.size)
	}
}

func TestATurnDoesNotWaitOnAStreamThatIsBehind(t *testing.T) {
	for size, wait := range map[int]time.Duration{2000: 0, 1: 3300 * time.Millisecond} {
		m, ann, bob := annAndBob(t)
		ann.blockStream()
		ann.sendBytes(bob, size)
		m.run(wait)
		ann.updateNow(bob) // so that the turn is too soon for a correction of its own
		ann.move(100, 100, 0, 5)
		ann.sendBytes(bob, 1)
		if lastSent := ann.recordOf(bob).lastSent; lastSent.motion.Vel.Y != 0 {
			t.Errorf("behind %d B, the turn counts as told", size)
		}
		m.run(250 * time.Millisecond)
		if n, _ := bob.neighbor(ann); n.Motion.Vel.Y != 5 {
			t.Errorf("behind %d B, ann is believed to move at %v", size, n.Motion.Vel)
		}
	}
}

func TestAPieceThatIsASessionsFirstUpdateHasTheTruePosition(t *testing.T) {
	m, ann, bob := annAndBob(t)
	ann.recordOf(bob).lastSent = lastSent{} // as when a joiner's hello went before it knew the world
	ann.sendBytes(bob, 2000)
	m.run(oneWay)
	if n, _ := bob.neighbor(ann); n.Motion.Pos != (geom.Point{X: 100, Y: 100}) {
		t.Errorf("ann is believed to be at %v", n.Motion.Pos)
	}
}

func TestOffersGoOnAStreamThatIsBehindOnlyWithAGoodbye(t *testing.T) {
	m, ann, bob := annAndBob(t)
	cat := m.add(105, 105)
	ann.sendBytes(bob, 2000)
	ann.recordOf(bob).offer(ann.recordOf(cat))
	if ann.sendBytes(bob, 1); len(ann.recordOf(bob).offers) != 1 {
		t.Error("the offer went behind the game data")
	}
	if ann.Leave(m.now); len(ann.recordOf(bob).offers) != 0 {
		t.Error("the goodbye named nobody")
	}
}

// fillBacklog gives a player's outbox for another so many bytes, accepted at a time, which stay unsent.
func (p *player) fillBacklog(to *player, bytes int, accepted time.Duration) {
	p.recordOf(to).outbox.add(accepted, make([]byte, bytes), 0)
}

func TestAFullBacklogHoldsUpBroadcastsUntilItIsThirtySecondsBehind(t *testing.T) {
	for lag, want := range map[time.Duration]error{29 * time.Second: protocol.ErrBacklog, 31 * time.Second: nil} {
		m, ann, bob := annAndBob(t)
		ann.fillBacklog(bob, 2<<20, m.now-lag)
		if _, err := ann.Broadcast(m.now, nil, reliably); !errors.Is(err, protocol.ErrBacklog) {
			t.Errorf("%v behind, with room for nobody: %v", lag, err)
		}
		m, ann, bob = annAndBob(t)
		m.add(105, 105)
		ann.fillBacklog(bob, 2<<20, m.now-lag)
		if _, err := ann.Broadcast(m.now, nil, reliably); !errors.Is(err, want) {
			t.Errorf("%v behind, with room for another: %v", lag, err)
		}
	}
}

func TestANeighbourIsDroppedAtEightMebibytesOfBacklog(t *testing.T) {
	m, ann, bob := annAndBob(t)
	m.add(105, 105)
	ann.fillBacklog(bob, 8<<20-100, m.now-time.Minute)
	for _, want := range []string{"E", "EuL"} {
		if ann.broadcastBytes(100); ann.story(bob) != want {
			t.Errorf("ann saw %s, want %s", ann.story(bob), want)
		}
	}
}

func TestAnUnreliableMessageWithALowerNumberCountsOnlyIfSentASecondLater(t *testing.T) {
	for gap, want := range map[time.Duration]string{900 * time.Millisecond: "Em", 1100 * time.Millisecond: "Emm", 40 * time.Second: "Emm"} {
		m, ann, bob := annAndBob(t)
		for range 2 {
			if err := ann.Send(m.now, bob.id(), nil, asDatagram); err != nil {
				t.Fatal(err)
			}
			ann.recordOf(bob).datagrams.sent += 40000 // as a flood that the link refuses does
			m.run(gap)
		}
		if bob.story(ann) != want {
			t.Errorf("%v apart, bob saw %s", gap, bob.story(ann))
		}
	}
}

func TestTheFirstUnreliableMessageToComeCountsWhateverItsNumberAndStamp(t *testing.T) {
	if new(datagrams).isOvertaken(time.Second, &wire.Message{Game: wire.Game{Seq: 40000}}) {
		t.Error("it counts as overtaken")
	}
}

func TestAnUnreliableMessageThatWasOvertakenIsDroppedHoweverLateItComes(t *testing.T) {
	for _, delay := range []time.Duration{time.Millisecond, 6 * time.Second, 25 * time.Second} {
		m, ann, bob := annAndBob(t)
		var first []byte
		ann.tamper = func(m *wire.Message) { first = m.Append(nil, new(wire.Sizes)) }
		for size := range 2 {
			ann.recordOf(bob).conn.link.(*pipe).closed = size == 0
			if err := ann.Send(m.now, bob.id(), make([]byte, size), asDatagram); err != nil {
				t.Fatal(err)
			}
			ann.tamper = nil
		}
		m.run(delay)
		ann.recordOf(bob).conn.link.Send(first, asDatagram)
		if m.run(time.Second); !slices.Equal(bob.messageSizes(), []int{1}) {
			t.Errorf("with the first %v late, bob got sizes %v", delay, bob.messageSizes())
		}
	}
}
