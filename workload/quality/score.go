package quality

// Opinion is a Game Rating Factor and what the paper makes of it.
type Opinion struct {
	GRF          float64 `json:"grf"`
	MOS          float64 `json:"mos"`
	Satisfaction string  `json:"satisfaction"`
}

// OpinionOf returns the score and the band of a Game Rating Factor.
func OpinionOf(grf float64) Opinion { return Opinion{grf, mosOf(grf), satisfaction(grf)} }

// Scores is every score of one set of conditions.
type Scores struct {
	Opinion
	Terms Terms `json:"terms"`
	// Calibrated says whether the Game Rating Factor rests on fitted weights, or on assumed ones.
	Calibrated bool `json:"calibrated"`
	// EffortMOS is the score on the playing-effort scale, which only fitted weights can give.
	EffortMOS *float64 `json:"effort_mos,omitempty"`
	GModelMOS float64  `json:"g_model_mos"`
	OPScore   float64  `json:"opscore_impairment"`
}

// Scorer holds the settings that Scores depend on.
type Scorer struct {
	// Assumed serves unless Calibration has weights for game quality.
	Assumed             Weights
	Calibration         Calibration
	OPScoreJitterWeight float64
}

// Score rates the conditions in every way, or says which figure is out of range.
func (s Scorer) Score(c Conditions) (Scores, error) {
	if err := c.Validate(); err != nil {
		return Scores{}, err
	}
	if err := within("OPScore's jitter weight", s.OPScoreJitterWeight, 0, 100); err != nil {
		return Scores{}, err
	}
	scores := Scores{Terms: s.Assumed.Terms(c), GModelMOS: gModelMOS(c), OPScore: opScoreImpairment(c, s.OPScoreJitterWeight)}
	if fit := s.Calibration.Quality; fit != nil {
		scores.Terms, scores.Calibrated = fit.Weights.Terms(c), true
	}
	if fit := s.Calibration.Effort; fit != nil {
		scores.EffortMOS = new(fit.Weights.MOS(c))
	}
	scores.Opinion = OpinionOf(scores.Terms.GRF())
	return scores, nil
}
