spec:
  containers:
  - name: main
    image: busybox:1.37
    command: [sh, -c, 'echo "$GANGLINE_ROLE $GANGLINE_INDEX of $GANGLINE_PARALLELISM tasks" && sleep 60']
    resources:
      requests: {cpu: "1", memory: 1Gi}
