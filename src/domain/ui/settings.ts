import * as Schema from "effect/Schema";
import { Strings, section } from "../decode.js";

/** Under the page's own path. Nothing there is ever offered to a plugin while the page is on. */
export const OWN_FOLDER = "/_chela/";

const BasePath = Schema.String.pipe(
  Schema.filter(
    (path) =>
      path.split("/").every((segment) => /^(?:[\w~-][\w.~-]*)?$/.test(segment)) ||
      'must be a path such as "/chela", of letters, digits and - . _ ~',
  ),
);

/** The keys under `gateway.controlUi`. */
export const ControlUi = section({
  enabled: Schema.Boolean,
  basePath: BasePath,
  embedSandbox: Schema.Literal("strict", "scripts", "trusted"),
  allowedOrigins: Strings,
  dangerouslyAllowHostHeaderOriginFallback: Schema.Boolean,
});

export type ControlUi = typeof ControlUi.Type;

/** The page's path without its last slash, so empty at the root. Nothing while the page is off. */
export const baseOf = (settings: ControlUi | undefined): string | undefined => {
  if (settings?.enabled === false) return undefined;
  return settings?.basePath ? `/${settings.basePath}`.replace(/\/+/g, "/").replace(/\/$/, "") : "";
};

/** What a tab's frame may do. `trusted` gets no more than `scripts`: the page's origin holds the gateway's secret. */
export const sandboxOf = (settings: ControlUi | undefined): string =>
  settings?.embedSandbox === "strict" ? "" : "allow-scripts allow-forms";

/** The header by which the page is told from whatever else answers at its address. It is `ready` or `unbuilt`. */
export const PAGE_HEADER = "x-chela-control-ui";
