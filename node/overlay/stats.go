package overlay

// Stats returns the counters.
func (o *Overlay) Stats() Stats {
	s := o.stats
	for _, p := range o.linked {
		if p.roles != 0 {
			s.Neighbors++
		}
		for role, count := range [...]*int{&s.AoI, &s.Binding, &s.Soft} {
			if p.roles.Has(1 << role) {
				*count++
			}
		}
	}
	s.EffectiveAoI = o.effectiveAoI()
	s.AwarenessEstimate, s.HasEstimate = o.awarenessEstimate()
	return s
}
