/** What stands in for a host's config during one call. It is apart from its readers, so that it needs nothing of Node's. */
import type { OpenClawConfig } from "../../../../domain/contract/values.js";

let standIn: (() => OpenClawConfig) | undefined;

/** `load` is synchronous, so no other code can meet this config in place of its own host's. */
export const withStandInConfig = <A>(read: () => OpenClawConfig, load: () => A): A => {
  const outer = standIn;
  standIn = read;
  try {
    return load();
  } finally {
    standIn = outer;
  }
};

export const standInConfig = (): OpenClawConfig | undefined => standIn?.();
