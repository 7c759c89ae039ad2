package score

// Means averages the figures of one Second after another, each over the seconds in which it was known.
type Means struct {
	Connectedness, LargestComponent, Awareness, PairAwareness Average
	AoINeighbors, EffectiveAoI, GhostsPerNode, Unscored       Average
	Drift, HopLatency                                         Average
	SentBytes, MostBytes, MostPackets                         Average
}

// Add takes a second.
func (m *Means) Add(s *Second) {
	m.Connectedness.Add(s.Connectedness)
	m.LargestComponent.Add(s.LargestComponent)
	m.Awareness.Add(s.Awareness)
	m.PairAwareness.Add(s.PairAwareness)
	m.AoINeighbors.Add(s.AoINeighbors)
	m.EffectiveAoI.Add(s.EffectiveAoI)
	m.GhostsPerNode.Add(s.GhostsPerNode)
	m.Unscored.Add(s.Unscored)
	m.Drift.Add(s.Drift)
	m.HopLatency.Add(s.HopLatency)
	m.SentBytes.Add(s.SentBytes.Mean)
	m.MostBytes.Add(s.SentBytes.Max)
	m.MostPackets.Add(s.SentPackets.Max)
}
