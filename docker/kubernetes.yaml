# Three replicas that serve one models volume. Name your own copy of the image below, then:
#   kubectl create secret generic bracket --from-file=token --from-file=admin-token
#   kubectl apply -f docker/kubernetes.yaml
apiVersion: v1
kind: Service
metadata:
  name: bracket
spec:
  # Headless: the name resolves to every ready replica, and the client spreads its calls over them.
  clusterIP: None
  selector:
    app.kubernetes.io/name: bracket
  ports:
    - name: grpc
      port: 50051
      targetPort: grpc
    - name: http
      port: 8080
      targetPort: http
---
apiVersion: v1
kind: PersistentVolumeClaim
metadata:
  name: bracket-models
spec:
  accessModes: [ReadWriteMany]
  resources:
    requests:
      storage: 10Gi
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: bracket
spec:
  maxUnavailable: 1
  selector:
    matchLabels:
      app.kubernetes.io/name: bracket
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: bracket
spec:
  replicas: 3
  selector:
    matchLabels:
      app.kubernetes.io/name: bracket
  template:
    metadata:
      labels:
        app.kubernetes.io/name: bracket
    spec:
      automountServiceAccountToken: false
      # They would put variables named BRACKET_* into the server's environment.
      enableServiceLinks: false
      # The server sends its last answers and exits within 30 s.
      terminationGracePeriodSeconds: 35
      securityContext:
        runAsNonRoot: true
        # Lets the image's user read the secret and write the volume.
        fsGroup: 10001
        fsGroupChangePolicy: OnRootMismatch
        seccompProfile:
          type: RuntimeDefault
      containers:
        - name: bracket
          image: bracket:0.1.0
          env:
            - name: BRACKET_TOKEN_FILE
              value: /run/secrets/bracket/token
            - name: BRACKET_ADMIN_TOKEN_FILE
              value: /run/secrets/bracket/admin-token
            # The names by which the dashboard and the metrics are reached. Addresses always pass.
            - name: BRACKET_ALLOW_HOST
              value: bracket
          ports:
            - name: grpc
              containerPort: 50051
            - name: http
              containerPort: 8080
          # The server's memory budget and thread count follow the limits.
          resources:
            requests:
              cpu: "2"
              memory: 4Gi
            limits:
              cpu: "2"
              memory: 4Gi
          # With TLS, give each probe `scheme: HTTPS`. Reading the models may take 5 minutes.
          startupProbe:
            httpGet: {path: /healthz, port: http}
            periodSeconds: 2
            timeoutSeconds: 2
            failureThreshold: 150
          readinessProbe:
            httpGet: {path: /healthz, port: http}
            periodSeconds: 5
            timeoutSeconds: 3
          livenessProbe:
            httpGet: {path: /healthz, port: http}
            periodSeconds: 10
            timeoutSeconds: 5
            failureThreshold: 6
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities:
              drop: [ALL]
          volumeMounts:
            - name: models
              mountPath: /models
            - name: tokens
              mountPath: /run/secrets/bracket
              readOnly: true
      volumes:
        - name: models
          persistentVolumeClaim:
            claimName: bracket-models
        - name: tokens
          secret:
            secretName: bracket
            defaultMode: 288  # 0440
