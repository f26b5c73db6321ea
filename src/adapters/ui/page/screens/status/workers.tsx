import type { VNode } from "preact";
import { Screen } from "../../parts/layout.js";

export const WorkersScreen = (): VNode => <Screen title="Workers" />;
