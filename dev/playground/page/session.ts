import { createContext, useContext } from "react";
import { ada, ben } from "../../loopback/cast.ts";
import type { Action, Screen } from "../session.ts";

export const PEOPLE = [ada, ben];

export const Session = createContext<{ screen: Screen; act(action: Action): Promise<boolean> } | undefined>(undefined);

export function useSession() {
  const session = useContext(Session);
  if (!session) throw new Error("The page has no session yet.");
  return session;
}
