// A gangline plugin for a scheduler whose pods name a PodGroup, and wait until its minMember of them fit.
// Put in your scheduler's names, here and in starter.yaml. Both functions are called from several threads,
// and may do no I/O.
//
//	go build -buildmode=c-shared -o starter.so && gangline plugins check starter.so
package main

import "fmt"

const groupLabel = "starter.example.org/group"

func describe() Object {
	return Object{"scheduler": Object{
		"schedulerName": "starter",
		"groupFields":   []string{label(groupLabel)},
		"groupApiGroup": "starter.example.org",
		"groupKind":     "PodGroup",
		"groupVersions": []string{"v1"},
		"hasQueues":     false,
	}}
}

func plan(request Request) (Answer, error) {
	gang := request.Gang
	answer := Answer{Guarantee: guarantee(gang)}
	if gang.Queue != "" {
		answer.Warnings = []string{"it has no queues, so " + gang.Queue + " is not used"}
	}
	for _, role := range gang.Roles {
		answer.Edits = append(answer.Edits,
			Edit{role.Name, "/spec/schedulerName", gang.SchedulerName, "default"},
			Edit{role.Name, label(groupLabel), gang.Group, "set"})
		if gang.PriorityClass != "" {
			answer.Edits = append(answer.Edits, Edit{role.Name, "/spec/priorityClassName", gang.PriorityClass, "default"})
		}
	}
	if gang.UserGroup == nil {
		answer.Before = []Object{podGroup(gang)}
	}
	return answer, nil
}

func podGroup(gang Gang) Object {
	minMember := gang.MinMember()
	if minMember == 0 {
		minMember = 1 // Schedulers misread or refuse 0.
	}
	return Object{
		"apiVersion": gang.GroupAPIVersion,
		"kind":       "PodGroup",
		"metadata":   Object{"name": gang.Group},
		"spec":       Object{"minMember": minMember, "minResources": gang.MinResources},
	}
}

// Users are warned when this is "none", so claim only what the scheduler does.
func guarantee(gang Gang) Guarantee {
	if gang.UserGroup != nil {
		return Guarantee{"none", "the size of your PodGroup is unchecked"}
	}
	if gang.Lifetime == "recurring" {
		return Guarantee{"none", "all runs share one PodGroup"}
	}
	for _, role := range gang.Roles {
		if role.FirstWave < role.MinAvailable {
			return Guarantee{"none", "starter can hold no room for pods that come later"}
		}
		if role.Replicas > role.MinAvailable && role.FirstWave < gang.MinMember() {
			return Guarantee{"none", "spare pods can start in place of another role's"}
		}
	}
	return Guarantee{"whole", fmt.Sprintf("starter binds no pod until %d fit", gang.MinMember())}
}
