# Applied to the seed and the nodes, which differ only in their arguments.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: daemon
spec:
  template:
    metadata:
      labels: {quon/member: "true"}
    spec:
      topologySpreadConstraints:
        - maxSkew: 1
          topologyKey: kubernetes.io/hostname
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels: {quon/member: "true"}
      containers:
        - name: quon
          image: quon
          envFrom:
            - configMapRef: {name: players}
            - secretRef: {name: admission, optional: true}
          ports:
            - {name: quic, containerPort: 4001, protocol: UDP}
            - {name: http, containerPort: 8080, protocol: TCP}
          livenessProbe:
            httpGet: {path: /healthz, port: http}
            timeoutSeconds: 5
          readinessProbe:
            httpGet: {path: /readyz, port: http}
            timeoutSeconds: 5
          # No CPU limit: a throttled player sends late, and its neighbours take it for dead.
          resources:
            requests: {cpu: 250m, memory: 96Mi}
            limits: {memory: 512Mi}
