import { inventory, isRemoved } from "../../plugin-sdk/inventory.js";

/** OpenClaw's package, under each name that it has had. None of its code is ever run. */
export const hostPackages: ReadonlyArray<string> = ["openclaw", "clawdbot", "moltbot"];

/** Chela's own packages, which a plugin gets if it has no copy. `@sinclair/typebox` has another API, so is not one. */
export const isLent = (specifier: string): boolean => /^typebox(?:\/|$)/.test(specifier);

/** An import of OpenClaw or of the SDK. */
export interface SdkRequest {
  /** The specifier in today's spelling. */
  readonly name: string;
  /** The inventory key, if it is one that is served. */
  readonly key: string | undefined;
  /** Whether today's OpenClaw would refuse what is served here. */
  readonly removed: boolean;
}

const sdkSpecifier = /^(?:@?(openclaw|clawdbot|moltbot)|chela)\/plugin-sdk(?:\/(.+?))?(?:\.js)?$/;

export const parseSdkSpecifier = (specifier: string): SdkRequest | undefined => {
  const match = sdkSpecifier.exec(specifier);
  if (!match) {
    const isHost = hostPackages.includes(specifier.split("/", 1)[0] ?? "");
    return isHost ? { name: specifier.replace(/^[^/]+/, "openclaw"), key: undefined, removed: false } : undefined;
  }
  const [, spelling = "openclaw", key = "index"] = match;
  const status = Object.hasOwn(inventory, key) ? inventory[key] : undefined;
  return {
    name: key === "index" ? "openclaw/plugin-sdk" : `openclaw/plugin-sdk/${key}`,
    key: status === undefined || status === "test-only" ? undefined : key,
    removed: isRemoved(key) || spelling !== "openclaw",
  };
};
