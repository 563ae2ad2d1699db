FROM golang:1.26 AS build
WORKDIR /src
COPY go.mod go.sum ./
RUN go mod download
COPY . .
RUN CGO_ENABLED=0 go build -trimpath -ldflags '-s -w' -o /out/hermesd ./cmd/hermesd
# The final image has no shell to make the volume's folder with.
RUN mkdir /out/data

FROM gcr.io/distroless/static-debian12:nonroot
COPY --from=build /out/hermesd /usr/local/bin/hermesd
COPY --from=build --chown=65532:65532 /out/data /data
USER 65532:65532
ENV HERMESD_HOME=/data
VOLUME /data
EXPOSE 9880
HEALTHCHECK --interval=30s --timeout=5s --start-period=10s CMD ["/usr/local/bin/hermesd", "status", "--check"]
ENTRYPOINT ["/usr/local/bin/hermesd"]
CMD ["run"]
