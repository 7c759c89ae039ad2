package workload

import (
	"fmt"
	"os"
	"slices"
	"testing"
	"time"

	"github.com/quon/quon/workload/traffic"
)

// partySizes returns, for each player of a category, how many of that category it sees, itself included.
// A player who is still on its way counts as a party of 0.
func (m *idealMesh) partySizes(category string) (sizes []int) {
	present := func(n *idealNode) bool { return n.player.Activity() == category && !n.player.actor.walker.riding }
	for _, n := range m.nodes {
		if n.player.Activity() != category {
			continue
		}
		size := 0
		for _, other := range m.nodes {
			if present(n) && present(other) && (other == n || n.sees(other)) {
				size++
			}
		}
		sizes = append(sizes, size)
	}
	return sizes
}

func shareWithin(sizes []int, group traffic.GroupSize) float64 {
	within := 0
	for _, size := range sizes {
		if size >= group.Min && size <= group.Max {
			within++
		}
	}
	return float64(within) / float64(len(sizes))
}

func TestPlayersWhoStartInOneRoomSplitIntoParties(t *testing.T) {
	for _, c := range []struct {
		profile string
		players int
		group   traffic.GroupSize
	}{
		{"dungeons", 20, traffic.GroupSize{Min: 5, Max: 5}},
		{"raiding", 52, traffic.GroupSize{Min: 10, Max: 40}},
		{"pvp", 24, traffic.GroupSize{Min: 4, Max: 80}},
		{"hlcs", 12, traffic.GroupSize{Min: 2, Max: 9}},
	} {
		t.Run(c.profile, func(t *testing.T) {
			mesh := newIdealMesh(t, testSpec(c.profile), c.players)
			mesh.run(50 * time.Second)
			sizes := mesh.partySizes(c.profile)
			if shareWithin(sizes, c.group) < 1 || slices.Contains(sizes, c.players) {
				t.Errorf("players are in parties of %v; want several parties of %v", sizes, c.group)
			}
		})
	}
}

func TestPartiesThatAreTooSmallJoinUp(t *testing.T) {
	spec := testSpec("dungeons")
	spec.Population = 15
	mesh := newIdealMesh(t, spec, 5)
	mesh.run(time.Second)
	if sizes := mesh.partySizes("dungeons"); slices.Contains(sizes, 5) {
		t.Fatalf("players who expect three parties start in parties of %v", sizes)
	}
	mesh.run(7 * time.Minute)
	if sizes := mesh.partySizes("dungeons"); slices.Min(sizes) != 5 {
		t.Errorf("players end in parties of %v; want one of 5", sizes)
	}
}

func TestEveryReliableMessageOfAnIdealMeshIsCountedOnce(t *testing.T) {
	mesh := newIdealMesh(t, testSpec("mmorpg"), 60)
	mesh.run(time.Minute)
	tallies := mesh.takeTallies()
	if len(tallies) < 5 {
		t.Errorf("60 players played only %d categories", len(tallies))
	}
	for name, s := range tallies {
		if s.CopiesReceived != s.CopiesSent || s.Duplicates+s.OutOfOrder+s.Skipped+s.Lost+s.Late != 0 {
			t.Errorf("%s: %+v", name, s.Counts)
		}
	}
}

// TestPartySizesOfMMORPG prints the table in docs/players.md.
func TestPartySizesOfMMORPG(t *testing.T) {
	if os.Getenv("QUON_TEST_LONG") == "" {
		t.Skip("plays hours of mmorpg; set QUON_TEST_LONG=1")
	}
	for _, players := range []int{20, 200, 300, 500, 1000} {
		for _, population := range []int{0, players} {
			t.Run(fmt.Sprintf("%d players, %d expected", players, population), func(t *testing.T) {
				measureParties(t, players, population)
			})
		}
	}
}

func measureParties(t *testing.T, players, population int) {
	const seeds, minutes = 3, 30
	sizes := map[string][]int{}
	var copies uint64
	spec := testSpec("mmorpg")
	spec.Population = population
	for spec.Seed = 1; spec.Seed <= seeds; spec.Seed++ {
		mesh := newIdealMesh(t, spec, players)
		for range minutes {
			mesh.run(time.Minute)
			for _, name := range []string{"dungeons", "raiding", "pvp"} {
				sizes[name] = append(sizes[name], mesh.partySizes(name)...)
			}
		}
		for _, tally := range mesh.takeTallies() {
			copies += tally.CopiesReceived
		}
	}
	t.Logf("%d messages delivered a second", copies/(seeds*minutes*60))
	for _, c := range newTestFactory(t, spec).profiles.categories {
		if len(sizes[c.Name]) == 0 {
			continue
		}
		within := shareWithin(sizes[c.Name], c.GroupSize)
		present := slices.DeleteFunc(slices.Sorted(slices.Values(sizes[c.Name])), func(size int) bool { return size == 0 })
		t.Logf("%s: median %d, largest %d, %.0f%% of the time in a party of %d to %d",
			c.Name, present[len(present)/2], slices.Max(present), 100*within, c.GroupSize.Min, c.GroupSize.Max)
		if players >= 200 && within < 0.6 {
			t.Errorf("%s: parties seldom have their size", c.Name)
		}
	}
}
