import { useEffect } from "react";
import { useSession } from "./session.ts";

/** Whether a conversation has had a message from someone else since this person last had it open in this browser. */
export function useUnread(open: string | undefined): (channel: string) => boolean {
  const { person, threads } = useSession().screen;
  const keyOf = (channel: string) => `read ${person.id} ${channel}`;
  const newest = (channel: string) =>
    threads
      .flatMap(({ root, replies }) => (root.channel === channel ? [root, ...replies] : []))
      .reduce((latest, { user, ts }) => (user !== person.id && ts > latest ? ts : latest), "");

  useEffect(() => {
    if (open) localStorage.setItem(keyOf(open), newest(open));
  });
  return (channel) => channel !== open && newest(channel) > (localStorage.getItem(keyOf(channel)) ?? "");
}
