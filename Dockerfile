FROM golang:1.26-bookworm AS build
WORKDIR /src
COPY go.mod go.sum ./
RUN go mod download
COPY . .
ARG VERSION=devel
RUN CGO_ENABLED=0 go build -trimpath -ldflags "-s -w -X sverka/internal/version.release=$VERSION" -o /sverka ./cmd/sverka

# The image holds no PostgreSQL: give the broker one in SVERKA_DATABASE_URL.
FROM debian:bookworm-slim
COPY --from=build /etc/ssl/certs/ca-certificates.crt /etc/ssl/certs/
COPY --from=build /sverka /usr/local/bin/sverka
USER 65532:65532
ENV SVERKA_LISTEN=0.0.0.0:8080 SVERKA_LOG_FORMAT=json
EXPOSE 8080
ENTRYPOINT ["sverka"]
CMD ["serve"]
