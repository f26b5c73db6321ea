import type { VNode } from "preact";
import { Screen } from "../../parts/layout.js";

export const NodesScreen = (): VNode => <Screen title="Nodes" />;
