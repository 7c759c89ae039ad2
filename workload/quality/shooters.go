package quality

// gModelDelay is what a millisecond of one-way delay, or two of ping, adds to the G-model's impairment.
// A millisecond of jitter adds 1.
const gModelDelay = 2 * 0.104

// gModelMOS returns the mean opinion score of Wattimena's Quake IV G-model, which ignores loss.
func gModelMOS(c Conditions) float64 {
	return gModelCurve(gModelDelay*milliseconds(c.Delay) + milliseconds(c.Jitter))
}

func gModelCurve(x float64) float64 { return max(1, ((-0.00000587*x+0.00139)*x-0.114)*x+4.37) }

// gModelImpairment is the rating points that bring a score down to the G-model's, at a one-way delay in milliseconds.
func gModelImpairment(delay float64) float64 {
	return max(unimpairedGRF-grfOf(gModelCurve(gModelDelay*max(delay, 0))), 0)
}

// opScoreImpairment returns the impairment of Ubicom's Online Playability Score, in milliseconds.
// The paper gives no value for the weight of jitter, so the caller chooses it.
func opScoreImpairment(c Conditions, jitterWeight float64) float64 {
	return (milliseconds(c.Delay) + jitterWeight*milliseconds(c.Jitter)) * (1 + c.Loss)
}
