import { once } from "node:events";
import { createServer } from "node:http";
import { buffer } from "node:stream/consumers";
import { onTestFinished } from "vitest";

const flat = (attributes) => Object.fromEntries(attributes.map(({ key, value }) => [key, value.stringValue]));

/** A collector on loopback. Set `status` to have it refuse, or to 0 to have it never answer. */
export const startCollector = async () => {
  const requests: any[] = [];
  const server = createServer(async (request, response) => {
    const { status } = collector;
    const body = await buffer(request).catch(() => undefined);
    requests.push({ path: request.url, headers: request.headers, body, status });
    if (status) response.writeHead(status).end();
    server.emit("heard");
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  const stop = () => {
    server.closeAllConnections();
    return new Promise((done) => server.close(done));
  };
  onTestFinished(async () => void (await stop()));
  const taken = (signal) =>
    requests.filter(({ path, status }) => path.endsWith(signal) && status === 200).map(({ body }) => JSON.parse(body));
  const endpoint = `http://127.0.0.1:${(server.address() as any).port}`;

  const collector = {
    status: 200,
    endpoint,
    requests,
    stop,
    config: (otel = {}) => ({ diagnostics: { otel: { enabled: true, endpoint, protocol: "http/json", ...otel } } }),
    until: async (holds: () => boolean) => {
      while (!holds()) await once(server, "heard");
    },
    resource: () => flat(taken("traces")[0].resourceSpans[0].resource.attributes),
    /** Every host loads plugins, so those spans are given only on request. */
    spans: ({ loads = false } = {}) =>
      taken("traces")
        .flatMap(({ resourceSpans }) => resourceSpans[0].scopeSpans[0].spans)
        .map((span) => ({ ...span, attributes: flat(span.attributes) }))
        .filter(({ attributes }) => (attributes["chela.kind"] === "load") === loads),
    /** The latest totals of one metric. */
    points: (name: string) => {
      const metric = taken("metrics")
        .at(-1)
        .resourceMetrics[0].scopeMetrics[0].metrics.find((each) => each.name === name);
      return (metric.sum ?? metric.gauge ?? metric.histogram).dataPoints.map((point) => ({
        ...point,
        ...flat(point.attributes),
      }));
    },
  };
  return collector;
};
