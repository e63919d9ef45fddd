# The controller's image; build it with "make image". The binary is static and
# writes no file, and a pod is given the API server's certificate.
FROM scratch
COPY kubectl-servicescale /kubectl-servicescale
USER 65532:65532
ENTRYPOINT ["/kubectl-servicescale"]
CMD ["controller"]
