package table

import (
	"fmt"
	"slices"
	"strconv"
)

// checkLookalikes refuses a square of bare numbers in which some are more likely the numbers of sites.
func (g *grid) checkLookalikes() error {
	t := g.table
	switch {
	case g.rowLabels != nil || g.columnLabels != nil:
	case g.listsThreePairs():
		return fmt.Errorf("%s may be a matrix of three sites or a list of three pairs: add a header, such as from,to,rtt", t.name)
	case g.hasRisingEdge() && g.edgeIsNoDistance():
		return t.Errorf(0, "the first row and column look like the numbers of sites: if they are, write a title such as rtt in the corner; if they are values, write 0.0 there")
	case g.hasRisingEdge():
		g.notes = append(g.notes, "the first row and column are read as values: if they are labels, write a title in the corner")
	}
	return nil
}

func (g *grid) listsThreePairs() bool {
	if g.height != 3 || g.width != 3 {
		return false
	}
	sites := map[string]bool{}
	pairs := map[[2]string]bool{}
	for i := range g.height {
		from := g.table.rows.cell(i, 0)
		to := g.table.rows.cell(i, 1)
		if from == to || isBlank(from) || isBlank(to) {
			return false
		}
		sites[from] = true
		sites[to] = true
		pairs[[2]string{min(from, to), max(from, to)}] = true
	}
	return len(sites) == 3 && len(pairs) == 3
}

// edge returns the first row, if it and the first column are the same whole numbers.
func (g *grid) edge() (numbers []int) {
	for i, cell := range g.table.rows.cells(0) {
		n, err := strconv.Atoi(cell)
		if err != nil || i >= g.height || cell != g.table.rows.cell(i, 0) {
			return nil
		}
		numbers = append(numbers, n)
	}
	return numbers
}

// hasRisingEdge needs three sites beside the corner, since two are in order by chance.
func (g *grid) hasRisingEdge() bool {
	edge := g.edge()
	return len(edge) > 3 && slices.IsSorted(edge) && len(slices.Compact(edge[1:])) == len(edge)-1
}

// edgeIsNoDistance is true if the edge counts up by one, or if most neighbours on it differ by more than the value
// between them, which their distances from one site cannot.
func (g *grid) edgeIsNoDistance() bool {
	edge := g.edge()
	steps := len(edge) - 2
	impossible := 0
	for i := 1; i <= steps; i++ {
		between, err := g.table.number(g.table.rows.cell(i, i+1))
		if err == nil && between > 0 && float64(edge[i+1]-edge[i]) > between {
			impossible++
		}
	}
	return edge[len(edge)-1]-edge[1] == steps || 2*impossible > steps
}
