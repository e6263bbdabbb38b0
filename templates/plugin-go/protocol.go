// The parts of gangline's docs/plugin-protocol.md that scheduler.go uses. Add fields as you need them.
package main

import "strings"

// Object is any JSON object.
type Object = map[string]any

// Refusal is an error that tells the user what to change. Any other error is the plugin's failure.
type Refusal string

func (r Refusal) Error() string { return string(r) }

// Request is what `plan` is given.
type Request struct {
	Options Object `json:"options"`
	Gang    Gang   `json:"gang"`
}

// Gang is a workload with its kind forgotten.
type Gang struct {
	Group           string            `json:"group"`
	GroupAPIVersion string            `json:"groupApiVersion"`
	UserGroup       Object            `json:"userGroup"` // Nil unless the manifest names its group.
	SchedulerName   string            `json:"schedulerName"`
	Queue           string            `json:"queue"`
	PriorityClass   string            `json:"priorityClass"`
	Lifetime        string            `json:"lifetime"`
	MinResources    map[string]string `json:"minResources"`
	Roles           []Role            `json:"roles"`
}

// Role is a set of pods of one shape.
type Role struct {
	Name         string `json:"name"`
	Replicas     int    `json:"replicas"`
	MinAvailable int    `json:"minAvailable"`
	FirstWave    int    `json:"firstWave"` // How many of MinAvailable exist before any pod has to run.
}

// MinMember is the most pods that a scheduler may wait for.
func (g Gang) MinMember() (sum int) {
	for _, role := range g.Roles {
		sum += role.FirstWave
	}
	return sum
}

// Answer is what `plan` returns.
type Answer struct {
	Edits     []Edit    `json:"edits,omitempty"`
	Before    []Object  `json:"before,omitempty"`
	Warnings  []string  `json:"warnings,omitempty"`
	Guarantee Guarantee `json:"guarantee"`
}

// Edit changes a field of a role's pods. With the mode "default", it leaves the user's value alone.
type Edit struct {
	Role  string `json:"role,omitempty"`
	Path  string `json:"path"`
	Value any    `json:"value"`
	Mode  string `json:"mode,omitempty"`
}

// Guarantee has the level "whole", "quota" or "none".
type Guarantee struct {
	Level  string `json:"level"`
	Reason string `json:"reason"`
}

// label returns the JSON Pointer of a label.
func label(key string) string {
	return "/metadata/labels/" + strings.NewReplacer("~", "~0", "/", "~1").Replace(key)
}
