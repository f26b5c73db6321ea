import { once } from "node:events";
import { request as httpRequest, type IncomingMessage } from "node:http";
import { request as httpsRequest } from "node:https";
import * as Effect from "effect/Effect";
import * as Either from "effect/Either";
import { planTarget } from "../../../../domain/gateway/target.js";
import { messageOf } from "../../../../domain/text.js";
import { baseOf, PAGE_HEADER } from "../../../../domain/ui/settings.js";
import { HostConfig } from "../../../../services/host/host-config.js";
import { Environment } from "../../../../services/ports/environment.js";
import { catalogHost } from "../../../presets/cli.js";
import { isRemote, openBrowser } from "../../../setup/open-browser.js";
import { GatewayTransportError } from "../../client/errors.js";
import { CliError } from "../../command-line.js";
import { type Invocation, logWithoutDiagnostics, runOn } from "../../invocation.js";

export interface DashboardFlags {
  readonly url?: string;
  readonly port?: number;
  readonly timeout: number;
  readonly open: boolean;
}

const TURN_ON = "Set gateway.controlUi.enabled to true.";

const unavailable = (message: string, fix: string): CliError =>
  new CliError({ code: "control_ui_unavailable", message, fix });

/** Only the config's own gateway is known to have the config's base path. Another's is the path of its address. */
const locatePage = (flags: DashboardFlags) =>
  Effect.gen(function* () {
    const { settings } = yield* HostConfig;
    const plan = planTarget(settings, flags, (yield* Environment).variables);
    const { url, source } = yield* Either.mapLeft(plan, (problem) => new CliError(problem));
    const { origin, pathname } = new URL(url.replace(/^ws/i, "http"));
    const base = source === "local" ? baseOf(settings.gateway?.controlUi) : pathname.replace(/\/$/, "");
    if (base === undefined) return yield* unavailable("The config turns the Control UI off.", TURN_ON);
    return new URL(`${origin}${base}/`);
  });

/** No secret is sent and nothing is read but a mark, so judging the certificate is left to the browser. */
const knock = async (page: URL, timeoutMs: number): Promise<IncomingMessage> => {
  const request = page.protocol === "https:" ? httpsRequest : httpRequest;
  const options = { method: "HEAD", agent: false, rejectUnauthorized: false, signal: AbortSignal.timeout(timeoutMs) };
  try {
    return (await once(request(page, options).end(), "response"))[0];
  } catch (thrown) {
    const why = options.signal.aborted ? `no answer in ${timeoutMs} ms` : messageOf(thrown);
    throw new GatewayTransportError({
      code: "gateway_unreachable",
      message: `No gateway can be reached at ${page.origin}: ${why}.`,
      fix: 'Start one with "chela gateway run", or correct --url or --port.',
    });
  }
};

/** The page asks for the secret itself, so this command needs none, and puts none in the address. */
export const showDashboard = async (flags: DashboardFlags, { options, terminal }: Invocation): Promise<void> => {
  const config = flags.url === undefined ? options.config : {};
  const page = await runOn(catalogHost({ config, log: logWithoutDiagnostics }), locatePage(flags));
  const { statusCode, headers } = await knock(page, flags.timeout);
  if (headers[PAGE_HEADER] === "unbuilt")
    throw unavailable("The gateway's Control UI is not built.", `Run "npm run build" in its checkout.`);
  if (headers[PAGE_HEADER] !== "ready") {
    const fix = `${TURN_ON} If a plugin has that path, move the page with gateway.controlUi.basePath.`;
    throw unavailable(`What answers at ${page} is not the Control UI (HTTP ${statusCode}).`, fix);
  }

  const url = page.href;
  if (terminal.wantsJson) {
    const port = Number(page.port) || (page.protocol === "https:" ? 443 : 80);
    const wsUrl = page.origin.replace(/^http/, "ws");
    return terminal.json({ ok: true, url, browserUrl: url, httpUrl: url, wsUrl, port, tokenIncluded: false });
  }
  terminal.print(`Control UI: ${url}`, "If it asks for a token or password, give it the gateway's.");
  if (flags.open && !isRemote()) openBrowser(url);
};
