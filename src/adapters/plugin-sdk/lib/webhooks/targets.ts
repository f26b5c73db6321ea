/** Several accounts behind one webhook path. The plugin owns the map of paths to targets. */
import type { IncomingMessage, ServerResponse } from "node:http";
import { beginWebhookRequestPipelineOrReject, type PipelineGuards, refuse } from "./guards.js";
import { canonicalizeWebhookRouteKey, normalizeWebhookPath } from "./paths.js";
import { type RegisterPluginHttpRouteParams, registerPluginHttpRoute } from "./routes.js";

export interface RegisteredWebhookTarget<T> {
  /** A copy, with its path normalized. */
  target: T;
  unregister: () => void;
}

export interface RegisterWebhookTargetOptions<T extends { path: string }> {
  /** May give a function, which is called when the path's last target goes. */
  onFirstPathTarget?: (params: { path: string; target: T }) => void | (() => void);
  onLastPathTargetRemoved?: (params: { path: string }) => void;
}

export type RegisterWebhookPluginRouteOptions = Omit<RegisterPluginHttpRouteParams, "path" | "fallbackPath">;

export type WebhookTargetMatchResult<T> = { kind: "none" } | { kind: "single"; target: T } | { kind: "ambiguous" };

const teardowns = new WeakMap<object, Map<string, void | (() => void)>>();

const addTarget = <T extends { path: string }>(
  targetsByPath: Map<string, T[]>,
  target: T,
  options: RegisterWebhookTargetOptions<T>,
): RegisteredWebhookTarget<T> => {
  const { path } = target;
  const byPath = teardowns.get(targetsByPath) ?? new Map<string, void | (() => void)>();
  teardowns.set(targetsByPath, byPath);
  const others = targetsByPath.get(path) ?? [];
  if (others.length === 0) byPath.set(path, options.onFirstPathTarget?.({ path, target }));
  targetsByPath.set(path, [...others, target]);
  const unregister = (): void => {
    const current = targetsByPath.get(path);
    if (!current?.includes(target)) return;
    if (current.length > 1) {
      targetsByPath.set(path, current.toSpliced(current.indexOf(target), 1));
      return;
    }
    const teardown = byPath.get(path);
    targetsByPath.delete(path);
    byPath.delete(path);
    if (typeof teardown === "function") teardown();
    options.onLastPathTargetRemoved?.({ path });
  };
  return { target, unregister };
};

export const registerWebhookTarget = <T extends { path: string }>(
  targetsByPath: Map<string, T[]>,
  target: T,
  options: RegisterWebhookTargetOptions<T> = {},
): RegisteredWebhookTarget<T> =>
  addTarget(targetsByPath, { ...target, path: normalizeWebhookPath(target.path) }, options);

/** The path has a route for as long as it has a target. Spellings that are one route share their targets. */
export const registerWebhookTargetWithPluginRoute = <T extends { path: string }>(params: {
  targetsByPath: Map<string, T[]>;
  target: T;
  route: RegisterWebhookPluginRouteOptions;
  onLastPathTargetRemoved?: RegisterWebhookTargetOptions<T>["onLastPathTargetRemoved"];
}): RegisteredWebhookTarget<T> =>
  addTarget(
    params.targetsByPath,
    { ...params.target, path: canonicalizeWebhookRouteKey(params.target.path) },
    {
      onFirstPathTarget: ({ path }) =>
        registerPluginHttpRoute({ ...params.route, path, replaceExisting: params.route.replaceExisting ?? true }),
      onLastPathTargetRemoved: params.onLastPathTargetRemoved,
    },
  );

export const resolveWebhookTargets = <T>(
  request: IncomingMessage,
  targetsByPath: Map<string, T[]>,
): { path: string; targets: T[] } | null => {
  const [url, base] = [request.url ?? "/", "http://localhost"];
  if (!URL.canParse(url, base)) return null;
  const spelt = normalizeWebhookPath(new URL(url, base).pathname);
  const path = targetsByPath.has(spelt) ? spelt : canonicalizeWebhookRouteKey(spelt);
  const targets = targetsByPath.get(path);
  return targets?.length ? { path, targets } : null;
};

/** Guards a request and handles it. Gives `false` only if its path has no target. */
export const withResolvedWebhookRequestPipeline = async <T>(
  params: Omit<PipelineGuards, "inFlightKey"> & {
    targetsByPath: Map<string, T[]>;
    /** The default is the path and the socket's address. */
    inFlightKey?: string | ((args: { req: IncomingMessage; path: string; targets: T[] }) => string);
    handle: (args: { path: string; targets: T[] }) => Promise<boolean | void> | boolean | void;
  },
): Promise<boolean> => {
  const { req, inFlightKey: key } = params;
  const resolved = resolveWebhookTargets(req, params.targetsByPath);
  if (!resolved) return false;
  const inFlightKey =
    typeof key === "function"
      ? key({ req, ...resolved })
      : (key ?? `${resolved.path}:${req.socket?.remoteAddress ?? "unknown"}`);
  const pipeline = beginWebhookRequestPipelineOrReject({ ...params, inFlightKey });
  if (!pipeline.ok) return true;
  try {
    await params.handle(resolved);
    return true;
  } finally {
    pipeline.release();
  }
};

const verdictOn = <T>(matches: readonly T[]): WebhookTargetMatchResult<T> =>
  matches.length === 1 ? { kind: "single", target: matches[0] as T } : { kind: matches.length ? "ambiguous" : "none" };

export const resolveSingleWebhookTarget = <T>(
  targets: readonly T[],
  isMatch: (target: T) => boolean,
): WebhookTargetMatchResult<T> => verdictOn(targets.filter((target) => isMatch(target)));

export const resolveSingleWebhookTargetAsync = async <T>(
  targets: readonly T[],
  isMatch: (target: T) => boolean | Promise<boolean>,
): Promise<WebhookTargetMatchResult<T>> => {
  const matches: T[] = [];
  for (const target of targets) if (matches.length < 2 && (await isMatch(target))) matches.push(target);
  return verdictOn(matches);
};

interface TargetAuth<T, Answer> {
  targets: readonly T[];
  res: ServerResponse;
  isMatch: (target: T) => Answer;
  unauthorizedStatusCode?: number;
  unauthorizedMessage?: string;
  ambiguousStatusCode?: number;
  ambiguousMessage?: string;
}

const singleOrRefuse = <T>(result: WebhookTargetMatchResult<T>, auth: TargetAuth<T, unknown>): T | null => {
  if (result.kind === "single") return result.target;
  if (result.kind === "none")
    refuse(auth.res, auth.unauthorizedStatusCode ?? 401, auth.unauthorizedMessage ?? "unauthorized");
  else refuse(auth.res, auth.ambiguousStatusCode ?? 401, auth.ambiguousMessage ?? "ambiguous webhook target");
  return null;
};

/** The one target that the request's credentials match. With none or several, the request is refused. */
export const resolveWebhookTargetWithAuthOrReject = async <T>(
  auth: TargetAuth<T, boolean | Promise<boolean>>,
): Promise<T | null> => singleOrRefuse(await resolveSingleWebhookTargetAsync(auth.targets, auth.isMatch), auth);

export const resolveWebhookTargetWithAuthOrRejectSync = <T>(auth: TargetAuth<T, boolean>): T | null =>
  singleOrRefuse(resolveSingleWebhookTarget(auth.targets, auth.isMatch), auth);
