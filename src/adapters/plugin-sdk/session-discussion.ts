import type { SessionDiscussionProvider } from "../../domain/contract/sessions.js";
import { requireHost } from "./lib/require-host.js";

export type {
  SessionDiscussionInfo,
  SessionDiscussionProvider,
  SessionDiscussionState,
} from "../../domain/contract/sessions.js";

/** A host has one provider: the last that a serving plugin registered. */
export const registerSessionDiscussionProvider = (provider: SessionDiscussionProvider): void => {
  if (typeof provider?.info !== "function" || typeof provider.open !== "function") {
    const message = "A session discussion provider needs the functions info and open.";
    throw Object.assign(new TypeError(message), { code: "registration_invalid" });
  }
  requireHost("registerSessionDiscussionProvider").addDiscussionProvider(provider);
};
