package netem

import (
	"fmt"
	"slices"
	"strings"
	"testing"
)

// statedMatrices have round trips of 20 ms between a and b, 40 between a and c and 80 between b and c.
var statedMatrices = map[string]struct{ text, says string }{
	"case and spacing":  {"rtt,C.,New  York,B\nnew york,40,,20\nb,80,20,\nc,,40,80\n", "3 sites"},
	"single sides":      {",a,b\nb,20,\nc,40,80\n", `a row but no column: "c"; sites with a column but no row: "a"`},
	"a missing row":     {",a,b,c\na,0,20,40\nb,20,0,80\n", `a column but no row: "c"`},
	"no corner":         {"c a b\na 40 0 20\nb 80 20 0\nc 0 40 80\n", "3 sites"},
	"other labels":      {",A1,B1,C1\na,0,20,40\nb,20,0,80\nc,40,80,0\n", "taken in the order of the rows"},
	"twin labels":       {",a,a,c\na,0,20,40\na,20,0,80\nc,40,80,0\n", "3 sites"},
	"numbers as labels": {",9,71,72\n71,40,0,20\n72,80,20,0\n9,0,40,80\n", "read as labels"},
	"titled numbers":    {"rtt,71,72,9\n71,,20,40\n72,20,,80\n9,40,80,\n", "3 sites"},
	"blank diagonal":    {",20,40\n20,,80\n40,80,\n", "read as values"},
	"large diagonal":    {"50 20 40\n20 50 80\n40 80 50\n", "the diagonal is large"},
	"totals":            {",a,b,c,Mean\na,0,20,40,20\nb,20,0,80,33\nc,40,80,0,40\nMean,20,33,40,31\n", `columns skipped as totals or remarks: "Mean"`},
	"remarks":           {",a,b,c,note\na,0,20,40,ok\nb,20,0,80,\nc,40,80,0,new\n", `remarks: "note"`},
	"wide letters":      {"from,to,Time taken (ms)\na,b,20\n\uff41,c,40\nc,b,80\n", "3 sites"},
	"one way":           {"One-way (ms),a,b,c\na,0,10,20\nb,10,0,40\nc,20,40,0\n", "one-way delays in ms"},
	"a site named TO":   {"from,TO,b,c\nTO,0,20,40\nb,20,0,80\nc,40,80,0\n", "3 sites"},
	"pairs":             {"from,to,rtt_ms\na,b,20\nA,c,40\nC,b,80\n", `a list of pairs, with the delay in "rtt_ms"`},
	"numbered pairs":    {"RTT (us);dst;loss;src\n2e4;1;0;0\n4e4;2;0;0\n8e4;2;0;1\n", "in us"},
	"untitled pairs":    {"a b 20\na c 40\nb c 80\n", "a list of pairs"},
	"half trips":        {"from,to,half_rtt_ms\na,b,10\na,c,20\nb,c,40\n", "one-way delays"},
	"statistics":        {",a,b,c,Min,StdDev\na,0,20,40,20,9\nb,20,0,80,20,9\nc,40,80,0,40,9\n", `remarks: "Min", "StdDev"`},
	"unused column":     {"from,to,rtt,loss\na,b,20,0\na,c,40,0\nb,c,80,0\n", `columns not used: "loss"`},
	"harmless title":    {"By us in us-east-1, every 5 s\n# RTT (ms), twice one way\n0,20,40\n20,0,80\n40,80,0\n", `titles or comments: 1 "By us in us-east-1, every 5 s", 2 "# RTT`},
	"repeated pairs":    {"here,there,ms\na,b,10\na,b,30\na,b,\na,c,30\nc,a,50\nb,c,80\nTotal,,200\n", "averaged (1); "},
}

func TestWhatAMatrixLeavesOpenIsReadRightAndStated(t *testing.T) {
	for name, c := range statedMatrices {
		t.Run(name, func(t *testing.T) {
			l := latencyOf(t, matrixFile(t, c.text))
			if got := pairDelays(t, l, 3); !slices.Equal(got, []float64{10, 20, 40}) || !strings.Contains(l.String(), c.says) {
				t.Errorf("%v: %v", l, got)
			}
		})
	}
}

func TestOneOddLabelLeavesTheOthersTheirValues(t *testing.T) {
	l := latencyOf(t, matrixFile(t, ",Perth,Acra,Quito\nQuito,300,200,2\nAccra,260,2,200\nPerth,2,260,300\n"))
	const quito, accra, perth = 0, 1, 2
	delays := l.(*matrix).oneWay
	if delays[pair(quito, perth)] != 150*ms || delays[pair(quito, accra)] != 100*ms || delays[pair(accra, perth)] != 130*ms {
		t.Errorf("one-way delays %v", delays)
	}
	if !strings.Contains(l.String(), `"Accra"`) || !strings.Contains(l.String(), `"Acra"`) {
		t.Error(l)
	}
}

func TestAmbiguousMatricesAreRefusedWithTheCause(t *testing.T) {
	var manySites strings.Builder
	for i := range 2500 {
		fmt.Fprintf(&manySites, "a%d,b%d,5\n", i, i)
	}
	for want, text := range map[string]string{
		"not the same sites in order":      ",x,y\na,90,20\nb,20,90\n",
		`two columns are labelled "A"`:     ",a,A,c\nc,1,2,0\na,0,1,1\nb,1,1,1\n",
		"row 2 of the numbers has no":      ",a,b,c\na,0,1,2\n,1,0,2\nc,2,2,0\n",
		"label the corner and every":       "rtt,a,b\na,0,1,2\nb,1,0,2\nc,2,2,0\n",
		"a header such as from,to,rtt":     "0 1 20\n0 2 40\n1 2 80\n1 3 5\n",
		"rtt.csv:3: a pair needs two":      "from,to,rtt\na,b,1\na,,2\n",
		"no rtt column":                    "from,to,loss\na,b,1\n",
		"column 3 holds labels":            "b,a,site\n5,0,a\n0,5,b\n",
		"rtt.csv:4: \"By us\" has neither": ",a,b\na,0,5\nb,5,0\nBy us\n",
		`"#REF!" is not a number`:          "#REF!,20.5,40\n20.5,0,80\n40,80,0\n",
		`rtt.csv:2: rtt: "slow" is not`:    "from,to,rtt,n\na,b,slow,1\n",
		"5000 sites make more than the":    manySites.String(),
	} {
		if _, err := ParseLatency(matrixFile(t, text), 1); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("error %v, want %q", err, want)
		}
	}
}

func TestWhatIsNoRoundTripIsNotTakenForOne(t *testing.T) {
	for text, want := range map[string]string{
		"0,1,2,3\n1,0,90,90\n2,90,0,90\n3,90,90,0\n":             "look like the numbers of sites",
		"0,110,250,400\n110,0,90,90\n250,90,0,90\n400,90,90,0\n": "look like the numbers of sites",
		"1 2 80\n1 3 90\n2 3 5\n":                                "three pairs",
		"Delays (us)\n,a,b\na,0,700\nb,700,0\n":                  `rtt.csv:1: "Delays (us)" names another unit`,
		"# in seconds\nfrom,to,rtt\na,b,1.5\n":                   "names another unit",
		"from,to,rtt,Unit\na,b,20,ms\na,c,700,us\n":              `rtt.csv:3: "Unit: us" names another unit`,
		"One-way latency\n,a,b\na,0,70\nb,70,0\n":                `rtt.csv:1: "One-way latency" says one way`,
		"from,to,jitter_ms\na,b,5\n":                             `"jitter_ms" is no delay`,
		"RTT std. dev. (ms),a,b\na,0,5\nb,5,0\n":                 "is no delay",
	} {
		if _, err := ParseLatency(matrixFile(t, text), 1); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: error %v, want %q", text, err, want)
		}
	}
}

func TestAUnitAfterThePathSettlesWhatATitleSays(t *testing.T) {
	l := latencyOf(t, matrixFile(t, "Delays (us)\n,a,b\na,0,4000\nb,4000,0\n")+":us")
	if got := l.OneWay(0, 1); got != 2*ms {
		t.Error(got)
	}
}
