apiVersion: v2
name: gangline
description: An admission webhook that puts unmodified workloads under a gang scheduler
type: application
version: 0.1.0
appVersion: 0.1.0
# For scheduling gates.
kubeVersion: ">= 1.27.0-0"
