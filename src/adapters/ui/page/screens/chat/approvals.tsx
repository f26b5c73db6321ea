import type { VNode } from "preact";

export const PendingApprovals = (): VNode | null => null;
