import type { VNode } from "preact";

interface Props {
  readonly surface: "session" | "tool" | "run" | "settings";
  /** Shows only this plugin's. */
  readonly pluginId?: string;
  /** The session that their actions are for. */
  readonly sessionKey?: string;
}

/** What plugins have described for a surface, with their session actions. Nothing, if there is none. */
export const Descriptors = (_props: Props): VNode | null => null;
