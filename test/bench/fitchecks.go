package main

import (
	"encoding/json"
	"fmt"
)

// scaleChange is the part of a ScaleChange that the checks read.
type scaleChange struct {
	From int       `json:"from"`
	Fit  *forecast `json:"fit"`
}

// forecast is a ScaleChange's fit.
type forecast struct {
	Replicas int    `json:"replicas"`
	Fits     int    `json:"fits"`
	Verdict  string `json:"verdict"`
	Message  string `json:"message"`
}

// growthSum adds up the forecasts of a dry run.
type growthSum struct {
	workloads int
	// asked and placed count only new pods.
	asked, placed int
}

// sumForecasts adds up the forecasts in a List of ScaleChange. It fails if one is Unknown.
func sumForecasts(output string) (growthSum, error) {
	var list struct {
		Items []scaleChange `json:"items"`
	}
	if err := json.Unmarshal([]byte(output), &list); err != nil {
		return growthSum{}, fmt.Errorf("reading the dry run's output: %w", err)
	}
	var sum growthSum
	for _, change := range list.Items {
		if change.Fit == nil {
			continue
		}
		if change.Fit.Verdict == "Unknown" {
			return growthSum{}, fmt.Errorf("a fit is Unknown: %s", change.Fit.Message)
		}
		sum.workloads++
		sum.asked += change.Fit.Replicas - change.From
		sum.placed += change.Fit.Fits - change.From
	}
	return sum, nil
}

// expectedGrowth is what the forecasts of a plan must add up to.
type expectedGrowth struct {
	workloads, asked        int
	leastPlaced, mostPlaced int
}

// check is the outputCheck of the plan's dry run.
func (want expectedGrowth) check(output string) error {
	got, err := sumForecasts(output)
	if err != nil {
		return err
	}
	isPlausible := got.placed >= want.leastPlaced && got.placed <= want.mostPlaced
	switch {
	case got.workloads != want.workloads:
		return fmt.Errorf("%d changes have a fit, not %d", got.workloads, want.workloads)
	case got.asked != want.asked:
		return fmt.Errorf("the fits ask for %d more pods, not %d", got.asked, want.asked)
	case !isPlausible:
		return fmt.Errorf("%d new pods fit, but the fleet has room for %d to %d", got.placed, want.leastPlaced, want.mostPlaced)
	}
	return nil
}
