apiVersion: v1
kind: Service
metadata:
  name: observer
spec:
  selector: {app: observer}
  ports:
    - {name: http, port: 8080}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: observer
spec:
  selector:
    matchLabels: {app: observer}
  template:
    metadata:
      labels: {app: observer}
    spec:
      containers:
        - name: observer
          image: quon
          ports:
            - {name: http, containerPort: 8080}
          livenessProbe:
            httpGet: {path: /healthz, port: http}
            initialDelaySeconds: 30
            timeoutSeconds: 5
          readinessProbe:
            httpGet: {path: /healthz, port: http}
          resources:
            requests: {cpu: 100m, memory: 128Mi}
            limits: {memory: 1Gi}
          args: [observe, --join, "mesh:4001"]
          envFrom:
            - secretRef: {name: admission, optional: true}
