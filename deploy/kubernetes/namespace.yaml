apiVersion: v1
kind: Namespace
metadata:
  name: quon
  labels:
    pod-security.kubernetes.io/enforce: restricted
