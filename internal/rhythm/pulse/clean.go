package pulse

import (
	"math"
	"slices"
)

// The range of intervals that a heart is taken to produce, in milliseconds.
const (
	Shortest = 300
	Longest  = 2000
)

const (
	levelReach = 5  // beats each side that set the local level
	swingReach = 45 // beats each side that set the usual step between beats

	// An interval may stray from the level by this many usual steps, but
	// always by the least share of the level and never by more than the most.
	allowedSteps = 8
	leastStray   = 0.25
	mostStray    = 0.55

	// These are shares of an interval.
	gentleStep  = 0.15
	leastZigzag = 0.08
)

type beat struct {
	ms      float64
	dropped bool
}

// A series is intervals after rejoining, with what is needed to judge each.
type series struct {
	ms     []float64
	mended map[int]bool
	levels []float64
	steps  []float64 // the size of each change from one interval to the next
}

// clean rejoins intervals that a false beat split, and marks those that a
// missed, premature or misplaced beat has spoilt.
func clean(intervals []float64) []beat {
	var s series
	s.ms, s.mended = rejoin(intervals)
	s.levels, s.steps = make([]float64, 0, len(s.ms)), make([]float64, 0, len(s.ms))
	for i, ms := range s.ms {
		s.levels = append(s.levels, medianAround(s.ms, i, levelReach))
		if i > 0 {
			s.steps = append(s.steps, math.Abs(ms-s.ms[i-1]))
		}
	}
	beats := make([]beat, len(s.ms))
	for i, ms := range s.ms {
		beats[i] = beat{ms: ms, dropped: ms < Shortest || ms > Longest || !s.sound(i) || s.misplaced(i-1) || s.misplaced(i)}
	}
	return beats
}

func (s series) sound(i int) bool {
	inner := s.has(i-1) && s.has(i+1)
	switch {
	case inner && (s.mended[i] || s.short(i-1) || s.short(i+1)):
		// It may hold part of another interval, so nearness to the level is not enough.
		onSlope := (s.ms[i]-s.ms[i-1])*(s.ms[i+1]-s.ms[i]) >= 0 && s.follows(i, i-1) && s.near(i+1, leastStray)
		if onSlope {
			return true
		}
	case s.near(i, leastStray) || s.follows(i, i-1) || s.follows(i, i+1):
		return true
	}
	return s.near(i, mostStray) && math.Abs(s.ms[i]-s.levels[i]) <= s.allowance(i)
}

// misplaced reports a beat out of place between intervals i and i+1: what one
// lacks the other has, which makes a zigzag far larger than the usual step.
func (s series) misplaced(i int) bool {
	if !s.has(i-1) || !s.has(i+2) {
		return false
	}
	jump := s.ms[i+1] - s.ms[i]
	// The steps either side go about half as far the other way, unless an artefact hides one.
	opposes := func(step float64) bool { return -step/jump > 0.2 && -step/jump < 0.8 }
	before, after := opposes(s.ms[i]-s.ms[i-1]), opposes(s.ms[i+2]-s.ms[i+1])
	zigzag := before && after || before && !s.near(i+2, leastStray) || after && !s.near(i-1, leastStray)
	return zigzag && math.Abs(jump) > max(s.allowance(i), leastZigzag*s.levels[i])
}

// follows reports a gentle step from a sound neighbour, as in a steep rise or fall that the level lags.
func (s series) follows(i, neighbour int) bool {
	return s.near(neighbour, leastStray) && math.Abs(s.ms[i]-s.ms[neighbour]) <= gentleStep*s.ms[neighbour]
}

func (s series) near(i int, share float64) bool {
	return s.has(i) && math.Abs(s.ms[i]-s.levels[i]) <= share*s.levels[i]
}

func (s series) allowance(i int) float64 { return allowedSteps * medianAround(s.steps, i, swingReach) }
func (s series) short(i int) bool        { return s.ms[i] < (1-leastStray)*s.levels[i] }
func (s series) has(i int) bool          { return i >= 0 && i < len(s.ms) }

func medianAround(values []float64, i, reach int) float64 {
	var room [2*swingReach + 1]float64
	window := append(room[:0], values[max(i-reach, 0):min(i+reach+1, len(values))]...)
	if len(window) == 0 {
		return 0
	}
	slices.Sort(window)
	return (window[(len(window)-1)/2] + window[len(window)/2]) / 2
}
