package overlay

import (
	"fmt"
	"math"
	"math/rand/v2"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/quon/quon/geom"
	"github.com/quon/quon/node/protocol"
	"github.com/quon/quon/node/wire"
)

// param is one field of a Params.
type param struct {
	key       string
	mayBeZero bool
	reflect.Value
}

func fieldsOf(p *Params) (all []param) {
	for _, group := range reflect.ValueOf(p).Elem().Fields() {
		for field, value := range group.Fields() {
			all = append(all, param{field.Tag.Get("yaml"), field.Tag.Get("zero") == "off", value})
		}
	}
	return all
}

func numbersOf(p *Params) []param {
	return slices.DeleteFunc(fieldsOf(p), func(f param) bool { return f.Kind() == reflect.Bool })
}

func (f param) number() float64 { return f.Convert(reflect.TypeFor[float64]()).Float() }
func (f param) set(v float64)   { f.Set(reflect.ValueOf(v).Convert(f.Type())) }
func (f param) String() string  { return fmt.Sprintf("%s=%v", f.key, f.Value) }

func (f param) largest() float64 {
	if f.Type() == reflect.TypeFor[time.Duration]() {
		return float64(longestParam)
	}
	return largestParam
}

// edges are the ends of the range.
func (f param) edges() []float64 {
	edges := []float64{1, f.largest()}
	if f.CanFloat() {
		edges[0] = math.SmallestNonzeroFloat64
	}
	if f.mayBeZero {
		edges = append(edges, 0)
	}
	return edges
}

func TestBothPresetsAreValid(t *testing.T) {
	inBothPresets(t, func(t *testing.T, m *mesh) {
		if err := m.params.Validate(); err != nil {
			t.Error(err)
		}
	})
}

func TestEachParameterIsRefusedOutsideItsRangeOnly(t *testing.T) {
	params := adaptive()
	for _, f := range numbersOf(&params) {
		outside := []float64{-1, f.largest() + 1}
		least := "at least 0"
		if !f.mayBeZero {
			outside = append(outside, 0)
			least = "above 0"
		}
		if f.CanFloat() {
			outside = append(outside, math.NaN(), math.Inf(1))
		}
		for _, v := range slices.Concat(outside, f.edges()) {
			params = adaptive()
			f.set(v)
			message := fmt.Sprintf("%s is %v, and must be %s and at most %.0f", f.key, f.Value, least, f.largest())
			if f.Type() == reflect.TypeFor[time.Duration]() {
				message = fmt.Sprintf("%s is %v, and must be %s and at most %v", f.key, f.Value, least, longestParam)
			}
			if err := params.Validate(); (fmt.Sprint(err) == message) == slices.Contains(f.edges(), v) {
				t.Errorf("%v: %v", f, err)
			}
		}
	}
}

func TestEachRelationRefusesACaseAndNamesItsParameter(t *testing.T) {
	params := adaptive()
	for _, r := range params.relations() {
		demand, _, _ := strings.Cut(r.rule, ", or ")
		words := regexp.MustCompile(`\w+`).FindAllString(demand, -1)
		refused := 0
		for _, f := range numbersOf(&params) {
			refuses := func(v float64) bool {
				params = adaptive()
				f.set(v)
				return strings.Contains(fmt.Sprint(params.Validate()), r.rule+" ("+params.valuesIn(r.rule)+")")
			}
			switch named := slices.Contains(words, f.key); {
			case !slices.ContainsFunc(f.edges(), refuses):
			case named:
				refused++
			default:
				t.Errorf("%v is refused by a rule that does not name it: %s", f, r.rule)
			}
		}
		if refused == 0 {
			t.Errorf("nothing is refused by: %s", r.rule)
		}
	}
}

func allSwitches() (all []Switches) {
	count := reflect.TypeFor[Switches]().NumField()
	for bits := range 1 << count {
		var s Switches
		for i := range count {
			reflect.ValueOf(&s).Elem().Field(i).SetBool(bits>>i&1 == 1)
		}
		all = append(all, s)
	}
	return all
}

func TestEveryCombinationOfSwitchesFormsACorrectMesh(t *testing.T) {
	meshes := map[string][]Switches{"mixed": allSwitches()}
	for _, s := range allSwitches() {
		meshes[fmt.Sprintf("%+v", s)] = []Switches{s}
	}
	for name, kinds := range meshes {
		t.Run(name, func(t *testing.T) {
			inBothPresets(t, func(t *testing.T, m *mesh) {
				for i := range 24 {
					m.params.Switches = kinds[i%len(kinds)]
					scatter(m, 1, 250)
				}
				m.run(10 * time.Second)
				m.checkViews()
				for _, p := range m.players {
					from := p.avatar.here()
					velocity := geom.Point{X: 250 * m.rng.Float64(), Y: 250 * m.rng.Float64()}.Sub(from).Scale(1.0 / 60)
					p.move(from.X, from.Y, velocity.X, velocity.Y)
				}
				m.run(15 * time.Second)
				for _, p := range m.players {
					at := p.Motion(p.clock()).Pos
					p.move(at.X, at.Y, 0, 0)
				}
				m.run(time.Second)
				m.checkViews()
				m.players[3].down = true
				m.run(15 * time.Second)
				m.checkViews()
				checkBindings(t, m)
			})
		})
	}
}

// checkBindings fails unless every live player has the nearest of each quadrant as a neighbour.
func checkBindings(t *testing.T, m *mesh) {
	t.Helper()
	live := slices.DeleteFunc(slices.Clone(m.players), func(p *player) bool { return p.down })
	for i, p := range live {
		here := p.avatar.here()
		nearest := map[[2]bool]*player{}
		for _, other := range live {
			at := other.avatar.here()
			quadrant := [2]bool{at.X < here.X, at.Y < here.Y}
			if best := nearest[quadrant]; other != p && (best == nil || at.Dist(here) < best.avatar.here().Dist(here)) {
				nearest[quadrant] = other
			}
		}
		for _, other := range nearest {
			if p.rolesOf(other) == 0 {
				t.Errorf("player %d at %v lacks the player at %v", i, here, other.avatar.here())
			}
		}
	}
}

// onAndOff runs a test on the adaptive preset, and on that with one switch off.
func onAndOff(t *testing.T, which func(*Params) *bool, test func(t *testing.T, m *mesh, on bool)) {
	for _, on := range []bool{true, false} {
		t.Run(fmt.Sprint(on), func(t *testing.T) {
			m := newMesh(t, Adaptive)
			*which(&m.params) = on
			test(t, m, on)
		})
	}
}

func TestPredictionSendsAVelocityInPlaceOfAPositionEachStep(t *testing.T) {
	onAndOff(t, func(p *Params) *bool { return &p.Prediction }, func(t *testing.T, m *mesh, on bool) {
		watcher := m.add(10, 10)
		walker := m.add(20, 20)
		walker.move(20, 20, 1, 0)
		watcher.hops = nil
		const steps = 120
		m.run(steps * m.params.UpdateInterval)
		n, _ := watcher.neighbor(walker)
		if sent := len(watcher.hops); on && (sent > steps/4 || n.Motion.Vel.X != 1) || !on && (sent < steps-1 || n.Motion.Vel.X != 0) {
			t.Errorf("%d updates in %d steps, and a velocity of %v", sent, steps, n.Motion.Vel)
		}
	})
}

func TestQueriesAskForPlayersInPlaceOfPushingLists(t *testing.T) {
	onAndOff(t, func(p *Params) *bool { return &p.Queries }, func(t *testing.T, m *mesh, on bool) {
		scatter(m, 12, 300)
		m.run(10 * time.Second)
		var messages, queries, lists int
		for _, p := range m.players {
			p.tamper = func(sent *wire.Message) {
				messages++
				if sent.Has(wire.HasQuery) {
					queries++
				}
				if sent.Has(wire.HasOffers) {
					lists++
				}
			}
		}
		m.run(30 * time.Second)
		if pushes := lists > messages/2; pushes == on || (queries > 0) != on {
			t.Errorf("%d queries and %d lists in %d messages", queries, lists, messages)
		}
	})
}

func TestIslandSearchMergesHalvesThatEachHaveLinks(t *testing.T) {
	onAndOff(t, func(p *Params) *bool { return &p.IslandSearch }, func(t *testing.T, m *mesh, on bool) {
		for i := range 8 {
			m.add(100+3*float64(i), 100+float64(i*i%7))
		}
		side := func(p *player) int { return slices.Index(m.players, p) % 2 }
		m.drops = func(from, to *player, _ bool) bool { return side(from) != side(to) }
		m.run(time.Minute)
		m.drops = nil
		m.run(time.Minute)
		if merged := m.players[0].rolesOf(m.players[1]) != 0; merged != on {
			t.Errorf("merged: %v", merged)
		}
		if on {
			m.checkViews()
		}
	})
}

func TestAParameterAtAnEdgeIsRefusedOrRuns(t *testing.T) {
	inBothPresets(t, func(t *testing.T, m *mesh) {
		params := m.params
		for _, f := range numbersOf(&params) {
			for _, edge := range f.edges() {
				params = m.params
				f.set(edge)
				if params.Validate() == nil {
					t.Run(f.String(), func(t *testing.T) { survives(t, params) })
				}
			}
		}
	})
}

// Each draw is kept only if it is valid, so that the walk ends at valid Params far from the preset.
func TestRandomParamsAreRefusedOrRun(t *testing.T) {
	for seed := range uint64(100) {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			rng := rand.New(rand.NewPCG(seed, 0))
			params := []Params{adaptive(), paper()}[seed%2]
			switches := allSwitches()
			params.Switches = switches[rng.IntN(len(switches))]
			numbers := numbersOf(&params)
			for range rng.IntN(2 * len(numbers)) {
				before := params
				f := numbers[rng.IntN(len(numbers))]
				f.set(f.number() * math.Exp(rng.NormFloat64()))
				if edges := f.edges(); rng.IntN(3) == 0 {
					f.set(edges[rng.IntN(len(edges))])
				}
				if params.Validate() != nil {
					params = before
				}
			}
			t.Log(fieldsOf(&params))
			survives(t, params)
		})
	}
}

// survives runs a small mesh through joins, movement, messages, a teleport, a crash and a leave. It may work badly,
// but time must pass, and no player may flood the others.
func survives(t *testing.T, params Params) {
	const players, rounds, mostMessages = 6, 30, 100_000
	m := newMesh(t, Adaptive)
	m.params = params
	for i := range players {
		config := protocol.Config{World: 200, AoI: 50, Position: &geom.Point{X: 200 * m.rng.Float64(), Y: 100 * m.rng.Float64()}}
		if i%3 == 2 {
			config.MaxNeighbors = 2
			config.UploadBudget = protocol.MinUploadBudget
		}
		p := m.start(config)
		p.tamper = func(*wire.Message) {
			if p.env.stats.Messages > mostMessages {
				t.Fatalf("player %d has sent %d messages by %v", i, mostMessages, m.now)
			}
		}
		m.run(200 * time.Millisecond)
	}
	for round := range rounds {
		switch round {
		case 6:
			m.players[1].down = true
		case 10:
			m.players[3].move(190, 190, 0, 0)
		case 22:
			m.players[4].driver.Leave(m.players[4].clock())
		}
		for _, p := range m.players {
			if p.down || p.farewell.isLeaving {
				continue
			}
			at := p.Motion(p.clock()).Pos.Clamp(200)
			p.move(at.X, at.Y, 5*m.rng.NormFloat64(), 5*m.rng.NormFloat64())
			reliable := round%2 == 0
			size := 100
			if round%10 == 4 {
				size = 8000
			}
			if _, err := p.Broadcast(p.clock(), make([]byte, size), reliable); err != nil {
				t.Fatal(err)
			}
		}
		m.run(500 * time.Millisecond)
	}
	for i, p := range m.players {
		if malformed := p.Stats().Malformed; malformed > 0 {
			t.Errorf("player %d was sent %d malformed messages", i, malformed)
		}
	}
}
