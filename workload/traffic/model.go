package traffic

// Model gives the long-run distributions of one direction, worked out from the parameters without drawing.
type Model struct {
	streams []*stream
	shares  []float64 // running shares of all messages
}

// Model returns what a long flow from Generator tends to.
func (p *Profile) Model(d Direction) (*Model, error) {
	if err := p.require(d); err != nil {
		return nil, err
	}
	if p.chain == nil {
		return &Model{[]*stream{p.stream(d)}, []float64{1}}, nil
	}
	m := &Model{}
	var rates []float64
	for i, c := range p.Categories {
		m.streams = append(m.streams, c.stream(d))
		rates = append(rates, p.TimeShare(i)/c.stream(d).gap.mean)
	}
	var err error
	m.shares, err = cumulate(rates)
	return m, err
}

func (m *Model) average(of func(*stream) float64) float64 {
	total := 0.0
	for i, s := range m.streams {
		total += shareOf(m.shares, i) * of(s)
	}
	return total
}

// SizeCDF returns the share of messages of at most so many bytes.
func (m *Model) SizeCDF(bytes float64) float64 {
	return m.average(func(s *stream) float64 { return before(s.shares, s.countUpTo(bytes)) })
}

// GapCDF returns the share of gaps of at most so many milliseconds.
func (m *Model) GapCDF(millis float64) float64 {
	return m.average(func(s *stream) float64 { return s.gap.cdf(millis) })
}

// MeanSize returns the mean size in bytes.
func (m *Model) MeanSize() float64 {
	return m.average(func(s *stream) (mean float64) {
		for i := range s.sizes {
			mean += shareOf(s.shares, i) * float64(s.size(i))
		}
		return mean
	})
}

// MeanGap returns the mean gap in milliseconds.
func (m *Model) MeanGap() float64 {
	return m.average(func(s *stream) float64 { return s.gap.mean })
}
