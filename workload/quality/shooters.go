package quality

// gModelMOS returns the mean opinion score of Wattimena's Quake IV G-model, which ignores loss.
func gModelMOS(c Conditions) float64 {
	ping := 2 * milliseconds(c.Delay)
	x := 0.104*ping + milliseconds(c.Jitter)
	return max(1, ((-0.00000587*x+0.00139)*x-0.114)*x+4.37)
}

// opScoreImpairment returns the impairment of Ubicom's Online Playability Score, in milliseconds.
// The paper gives no value for the weight of jitter, so the caller chooses it.
func opScoreImpairment(c Conditions, jitterWeight float64) float64 {
	return (milliseconds(c.Delay) + jitterWeight*milliseconds(c.Jitter)) * (1 + c.Loss)
}
