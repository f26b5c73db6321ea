import { useLayoutEffect } from "preact/hooks";
import { useRemembered } from "./remembered.js";

export const THEMES = ["system", "light", "dark"] as const;

export type Theme = [chosen: string, choose: (theme: string) => void];

export const useTheme = (): Theme => {
  const theme = useRemembered("localStorage", "chela.theme", "system");
  const [chosen] = theme;
  useLayoutEffect(() => {
    document.documentElement.dataset.theme = chosen;
  }, [chosen]);
  return theme;
};
