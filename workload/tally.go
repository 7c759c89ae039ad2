package workload

// Counts is the traffic of one category, as far as players can see it themselves. What they should have
// received takes their Journals.
type Counts struct {
	// Actions were drawn from the profile. They became Messages, more if some were split, of Bytes in all.
	Actions  uint64
	Messages uint64
	Bytes    uint64
	// CopiesSent counts a message once for each peer that it went to.
	CopiesSent uint64
	// Refused counts sends that the player's own node turned down, for a backlog or because the peer had just left.
	Refused uint64

	// CopiesReceived and BytesReceived leave out Duplicates.
	CopiesReceived uint64
	BytesReceived  uint64
	// Lost counts unreliable messages that a later one showed to be missing, or overtook.
	Lost uint64
	// Late counts messages that came after the category's deadline.
	Late       uint64
	Duplicates uint64
	// OutOfOrder counts reliable messages that came after a later one.
	OutOfOrder uint64
	// Skipped counts reliable messages that a peer in view sent between two that came. That is a fault
	// unless the player was out of the peer's own view meanwhile.
	Skipped uint64
}

func (c *Counts) add(o Counts) {
	c.Actions += o.Actions
	c.Messages += o.Messages
	c.Bytes += o.Bytes
	c.CopiesSent += o.CopiesSent
	c.Refused += o.Refused
	c.CopiesReceived += o.CopiesReceived
	c.BytesReceived += o.BytesReceived
	c.Lost += o.Lost
	c.Late += o.Late
	c.Duplicates += o.Duplicates
	c.OutOfOrder += o.OutOfOrder
	c.Skipped += o.Skipped
}

func (c *Counts) receive(got arrival) {
	if got.order == duplicate {
		c.Duplicates++
		return
	}
	c.CopiesReceived++
	c.BytesReceived += uint64(got.bytes)
	c.Lost += uint64(got.missed)
	if got.late {
		c.Late++
	}
	if got.reliable {
		c.Skipped += uint64(got.skipped)
		if got.order == overtaken {
			c.OutOfOrder++
		}
	}
}

// Tally is the Counts of one category.
type Tally struct{ Counts }

// Tallies holds a Tally for each category that was sent or heard. What hosts send has ServerSuffix.
type Tallies map[string]*Tally

func (ts *Tallies) of(category string) *Tally {
	t := (*ts)[category]
	if t == nil {
		if *ts == nil {
			*ts = Tallies{}
		}
		t = &Tally{}
		(*ts)[category] = t
	}
	return t
}

// Merge adds the tallies of another player, or of another stretch of time. The receiver may be a nil map.
func (ts *Tallies) Merge(others Tallies) {
	for category, o := range others {
		ts.of(category).add(o.Counts)
	}
}
