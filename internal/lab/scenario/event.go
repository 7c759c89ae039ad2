package scenario

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"time"
)

// EventKind is what goes wrong.
type EventKind string

// The kinds of event. An event's Share is of the packets for Loss, and of the live nodes for the others.
const (
	Crash     EventKind = "crash"
	Partition EventKind = "partition"
	Loss      EventKind = "loss"
	Teleport  EventKind = "teleport"
)

const maxEvents = 1000

// Event is a fault. No two partitions overlap, nor do two losses.
type Event struct {
	Kind  EventKind
	Share float64
	// At counts from the end of warmup. For is how long a Partition or a Loss lasts, and zero otherwise.
	At, For time.Duration

	place string
}

// End returns when the fault is over, and recovery can begin.
func (e Event) End() time.Duration { return e.At + e.For }

// String describes the event, as in "partition 50% at 2m for 5m".
func (e Event) String() string {
	text := fmt.Sprintf("%s %s%% at %s", e.Kind, strconv.FormatFloat(100*e.Share, 'g', 6, 64), FormatDuration(e.At))
	if e.For > 0 {
		text += " for " + FormatDuration(e.For)
	}
	return text
}

func (e *Event) assign(name, text, place string) error {
	var v value
	switch kind := EventKind(name); {
	case name == "at":
		v = duration(&e.At)
	case name == "for":
		v = duration(&e.For)
	case !slices.Contains([]EventKind{Crash, Partition, Loss, Teleport}, kind):
		return fmt.Errorf("%s: unknown key %.60q: an event has at, one of crash, partition, loss and teleport, and for", place, name)
	case e.Kind != "" && e.Kind != kind:
		return fmt.Errorf("%s: this event is a %s: give the %s an event of its own", place, e.Kind, kind)
	default:
		e.Kind, v = kind, share(&e.Share)
	}
	if err := v.set(text, ""); err != nil {
		return fmt.Errorf("%s: %s: %.60q %w", place, name, text, err)
	}
	return nil
}

func (s *Scenario) checkEvents() error {
	for i, e := range s.Events {
		if err := e.check(s.Events[:i], s.Duration); err != nil {
			return fmt.Errorf("%s: %w", e.place, err)
		}
	}
	return nil
}

func (e Event) check(others []Event, duration time.Duration) error {
	switch lasts := e.Kind == Partition || e.Kind == Loss; {
	case e.Kind == "":
		return errors.New("an event needs one of crash, partition, loss and teleport, as in {at: 30s, crash: 0.5}")
	case lasts && e.For == 0:
		return fmt.Errorf("a %s needs to say how long it lasts, as in for: 30s", e.Kind)
	case !lasts && e.For != 0:
		return fmt.Errorf("a %s is over at once, so it takes no for", e.Kind)
	case e.At >= duration:
		return fmt.Errorf("%v would never happen in a duration of %s: run for longer, or change the events", e, FormatDuration(duration))
	}
	for _, other := range others {
		if other.Kind == e.Kind && other.At < e.End() && e.At < other.End() {
			return fmt.Errorf("%v overlaps %v", e, other)
		}
	}
	return nil
}
