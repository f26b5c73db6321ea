import type { VNode } from "preact";
import { Screen } from "../../parts/layout.js";

export const SessionsScreen = (): VNode => <Screen title="Sessions" />;
