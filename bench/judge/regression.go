package main

import (
	"math"

	"github.com/mindful-harness/mindful-harness/internal/model/localjudge"
)

// An example is one row to fit on.
type example struct {
	clues     []float64
	undercuts bool
	weight    float64
}

// regress fits a logistic regression by Newton's method. The penalty holds each weight
// towards zero in proportion to its clue's spread, since there are few events to learn from.
func regress(examples []example, penalty float64) localjudge.Combiner {
	const steps = 25
	n := len(examples[0].clues) + 1
	c, variance := make(localjudge.Combiner, n), variances(examples)
	for range steps {
		system := make([][]float64, n) // the Hessian, with the gradient as a last column
		for i := range system {
			system[i] = make([]float64, n+1)
			if i > 0 {
				ridge := penalty*variance[i-1] + 1e-9
				system[i][i], system[i][n] = ridge, ridge*c[i]
			}
		}
		row := make([]float64, n)
		for _, e := range examples {
			p := c.Chance(e.clues)
			miss := p
			if e.undercuts {
				miss--
			}
			row[0] = 1
			copy(row[1:], e.clues)
			for i, x := range row {
				for j, y := range row {
					system[i][j] += e.weight * p * (1 - p) * x * y
				}
				system[i][n] += e.weight * miss * x
			}
		}
		for i, step := range solve(system) {
			c[i] -= step
		}
	}
	for i := range c {
		c[i] = math.Round(c[i]*1000) / 1000
	}
	return c
}

func variances(examples []example) []float64 {
	sums, squares := make([]float64, len(examples[0].clues)), make([]float64, len(examples[0].clues))
	for _, e := range examples {
		for i, x := range e.clues {
			sums[i], squares[i] = sums[i]+x, squares[i]+x*x
		}
	}
	n := float64(len(examples))
	for i := range squares {
		squares[i] = squares[i]/n - sums[i]*sums[i]/n/n
	}
	return squares
}

// solve eliminates a system whose matrix is positive definite, and so needs no pivoting.
func solve(system [][]float64) []float64 {
	n := len(system)
	for i := range system {
		for k := range system {
			factor := system[k][i] / system[i][i]
			for j := i; j <= n && k != i; j++ {
				system[k][j] -= factor * system[i][j]
			}
		}
	}
	x := make([]float64, n)
	for i := range x {
		x[i] = system[i][n] / system[i][i]
	}
	return x
}
