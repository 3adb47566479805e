# A fleet of `lockjoint serve` under Agones, with counters. docs/server.md says how to use it.
apiVersion: agones.dev/v1
kind: Fleet
metadata:
  name: lockjoint
spec:
  replicas: 2
  scheduling: Packed
  template:
    spec:
      ports:
        - name: default
          portPolicy: Dynamic
          containerPort: 4000
          protocol: UDP
      health:
        initialDelaySeconds: 10
        periodSeconds: 5
        failureThreshold: 3
      counters:
        rooms:
          count: 0
          capacity: 80
      template:
        spec:
          # Longer than --drain.
          terminationGracePeriodSeconds: 630
          securityContext:
            runAsNonRoot: true
            fsGroup: 65532
          containers:
            - name: lockjoint
              # Your own build of deploy/Dockerfile.
              image: lockjoint:0.1.0
              args:
                - --token-file=/etc/lockjoint/token
                - --max-rooms=80
                - --drain=600
                # The key for hosts behind routers is in the pod's log, and ends with the pod.
                - --max-forwarded=0
              ports:
                - name: admin
                  containerPort: 4001
              resources:
                requests:
                  cpu: "1"
                  memory: 512Mi
                limits:
                  memory: 2Gi
              securityContext:
                allowPrivilegeEscalation: false
                readOnlyRootFilesystem: true
              volumeMounts:
                - name: token
                  mountPath: /etc/lockjoint
                  readOnly: true
                - name: key
                  mountPath: /var/lib/lockjoint
          volumes:
            - name: token
              secret:
                secretName: lockjoint-admin
            - name: key
              emptyDir: {}
---
apiVersion: autoscaling.agones.dev/v1
kind: FleetAutoscaler
metadata:
  name: lockjoint
spec:
  fleetName: lockjoint
  policy:
    type: Counter
    counter:
      key: rooms
      bufferSize: 80
      minCapacity: 160
      maxCapacity: 1600
