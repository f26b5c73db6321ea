import * as Either from "effect/Either";
import type { Variables } from "../config/env-references.js";
import { isLoopback, type Listener } from "../config/listener.js";
import type { Settings } from "../config/settings.js";
import { expandPattern, formatPath, getIn } from "../data.js";
import type { Problem } from "../diagnostics/diagnostic.js";
import type { CatalogEntry } from "../plugins/catalog.js";
import { idsOf } from "../plugins/enablement.js";
import { canonicalToolName, GATEWAY_DENIED } from "../tools/policy.js";
import type { Finding, Severity } from "./findings.js";

/** What the audit's checks of the config go by. */
interface Posture {
  readonly settings: Settings;
  readonly variables: Variables;
  readonly plugins: ReadonlyArray<CatalogEntry>;
  /** How the gateway would listen, with its secret resolved if that can be done; or why it would not start. */
  readonly listener: Either.Either<Listener, Problem>;
}

const MIN_SECRET_LENGTH = 24;

/** What a script writes when its variable is missing. */
const PLACEHOLDER = /^(undefined|null|\$\{\w+\}|)$/i;

/** The finding, if `applies`. */
const when = (
  applies: unknown,
  checkId: string,
  severity: Severity,
  [title, detail, remediation]: readonly [string, string, string],
): ReadonlyArray<Finding> => (applies ? [{ checkId, severity, title, detail, remediation }] : []);

const secretFindings = ({ kind, value, path }: NonNullable<Listener["secret"]>, variables: Variables) => {
  if (typeof value !== "string") return [];
  const isPlaceholder = PLACEHOLDER.test(value.trim());
  const replace = `Use a random ${kind}, such as the output of "openssl rand -hex 32".`;
  return [
    ...when(isPlaceholder, `gateway.${kind}_placeholder_value`, "critical", [
      `The gateway's ${kind} is a placeholder`,
      'It is blank, "undefined", "null" or a reference to an unset variable.',
      replace,
    ]),
    ...when(!isPlaceholder && value.length < MIN_SECRET_LENGTH, `gateway.${kind}_too_short`, "warn", [
      `The gateway's ${kind} is short`,
      `It has fewer than ${MIN_SECRET_LENGTH} characters.`,
      replace,
    ]),
    ...when(
      kind === "password" && path && !isPlaceholder && !Object.values(variables).includes(value),
      "config.secrets.gateway_password_in_config",
      "warn",
      [
        "The gateway's password is written in the config",
        "Whoever reads the file, or a copy of it, has the password.",
        "Use a SecretRef, or CHELA_GATEWAY_PASSWORD.",
      ],
    ),
  ];
};

const refusalFindings = ({ code, message, fix }: Problem, exposed: boolean): ReadonlyArray<Finding> => {
  const detail = `${message} "chela gateway run" refuses to start like this.`;
  return code === "gateway_auth_missing"
    ? when(true, exposed ? "gateway.bind_no_auth" : "gateway.loopback_no_auth", "critical", [
        "The gateway has no token or password",
        detail,
        fix,
      ])
    : when(true, "gateway.config_invalid", "warn", ["The gateway's settings cannot be used", detail, fix]);
};

const listenerFindings = ({ settings, variables, listener }: Posture, exposed: boolean): ReadonlyArray<Finding> =>
  Either.match(listener, {
    onLeft: (problem) => refusalFindings(problem, exposed),
    onRight: ({ host, secret }) => [
      ...(secret ? secretFindings(secret, variables) : []),
      ...when(!secret, "gateway.loopback_no_auth", "critical", [
        "The gateway has auth off",
        "Every program on this machine, and whoever comes through a proxy on it, can call tools and install plugins.",
        'Set gateway.auth.mode to "token", with a token.',
      ]),
      ...when(exposed && !settings.gateway?.tls?.enabled, "gateway.bind_no_tls", "warn", [
        "The gateway listens beyond loopback without TLS",
        `On ${host}, its secret and every call cross the network in clear text.`,
        "Set gateway.tls.enabled, or let only a proxy that has TLS reach the port.",
      ]),
    ],
  });

const gatewayFindings = (posture: Posture): ReadonlyArray<Finding> => {
  const { bind, customBindHost, controlUi, allowRealIpFallback, tools } = posture.settings.gateway ?? {};
  const exposed = bind === "lan" || (bind === "custom" && !isLoopback(customBindHost ?? ""));
  const severity = exposed ? "critical" : "warn";
  const reopened = tools?.allow?.filter((name) => GATEWAY_DENIED.includes(canonicalToolName(name))) ?? [];
  const listOrigins = "Name each origin in gateway.controlUi.allowedOrigins.";
  return [
    ...listenerFindings(posture, exposed),
    ...when(reopened.length > 0, "gateway.tools_invoke_http.dangerous_allow", severity, [
      "Dangerous tools are served over the network",
      `gateway.tools.allow has ${reopened.join(", ")}.`,
      "Take them out of gateway.tools.allow.",
    ]),
    ...when(controlUi?.allowedOrigins?.includes("*"), "gateway.control_ui.allowed_origins_wildcard", severity, [
      "Any web page may connect",
      'gateway.controlUi.allowedOrigins has "*".',
      listOrigins,
    ]),
    ...when(
      controlUi?.dangerouslyAllowHostHeaderOriginFallback,
      "gateway.control_ui.host_header_origin_fallback",
      severity,
      ["Origins are judged by the Host header", "A page can pass that check by DNS rebinding.", listOrigins],
    ),
    ...when(allowRealIpFallback, "gateway.real_ip_fallback_enabled", severity, [
      "X-Real-IP is believed",
      "If a proxy passes that header on, callers choose their own address.",
      "Remove gateway.allowRealIpFallback, and have the proxy set X-Forwarded-For.",
    ]),
  ];
};

const dangerousFlags = ({ id, manifest, entry, entryPath }: CatalogEntry): ReadonlyArray<Finding> =>
  (manifest.configContracts?.dangerousFlags ?? []).flatMap(({ path = "", equals }) =>
    expandPattern(entry.config, path).flatMap((at) =>
      when(getIn(entry.config, at) === equals, "config.insecure_or_dangerous_flags", "warn", [
        `The plugin "${id}" calls one of its settings dangerous`,
        `${formatPath([...entryPath, "config", ...at])}=${JSON.stringify(equals)}`,
        "Remove the setting, unless it is needed.",
      ]),
    ),
  );

const pluginFindings = ({ settings, plugins }: Posture): ReadonlyArray<Finding> => {
  const allow = settings.plugins?.allow ?? [];
  const enabled = plugins.filter(({ enablement }) => enablement.enabled);
  const foreign = enabled.filter(({ origin }) => origin !== "bundled").map(({ id }) => id);
  const phantoms = allow.filter((id) => !plugins.some(({ manifest }) => idsOf(manifest).includes(id.trim())));
  const unpinned = plugins.flatMap(({ install }) =>
    install?.source === "npm" && install.spec !== install.resolvedSpec ? (install.spec ?? install.id) : [],
  );
  return [
    ...when(allow.length === 0 && foreign.length > 0, "plugins.extensions_no_allowlist", "warn", [
      "There is no list of the plugins that may run",
      `A plugin that is put in a scanned folder runs at the next start or reload. Enabled now: ${foreign.join(", ")}.`,
      `Set plugins.allow to ${JSON.stringify(enabled.map(({ id }) => id))}.`,
    ]),
    ...when(phantoms.length > 0, "plugins.allow_phantom_entries", "warn", [
      "plugins.allow names plugins that are not there",
      `Any plugin that takes one of these ids may run: ${phantoms.join(", ")}.`,
      "Take them out of plugins.allow.",
    ]),
    ...when(unpinned.length > 0, "plugins.installs_unpinned_npm_specs", "warn", [
      "Some installs are not pinned to a version",
      `An update takes whatever has been published for: ${unpinned.join(", ")}.`,
      "Install them again by exact version.",
    ]),
    ...enabled.flatMap(dangerousFlags),
  ];
};

/** A config whose `gateway.mode` is `remote` is a client's, and starts no gateway. */
export const configFindings = (posture: Posture): ReadonlyArray<Finding> => [
  ...(posture.settings.gateway?.mode === "remote" ? [] : gatewayFindings(posture)),
  ...pluginFindings(posture),
];
