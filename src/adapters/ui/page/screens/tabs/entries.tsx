import type { Route } from "../../shell/route.js";
import type { Entry } from "../all.js";

export const useTabEntries = (_route: Route): ReadonlyArray<Entry> => [];
