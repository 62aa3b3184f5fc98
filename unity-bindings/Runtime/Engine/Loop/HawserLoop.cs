#nullable enable

using System;
using System.Diagnostics.CodeAnalysis;
using UnityEngine;
using UnityEngine.LowLevel;
using Phases = UnityEngine.PlayerLoop;

namespace Hawser.Engine
{
    /// <summary>Polls every client and server before Update, and flushes them after LateUpdate.</summary>
    /// <remarks>It installs itself, and also serves the endpoints that a game makes without a component.</remarks>
    public static class HawserLoop
    {
        /// <summary>The app is back from a pause.</summary>
        internal static event Action? Resumed;

        /// <summary>Raises every endpoint's waiting events, and logs what their handlers throw.</summary>
        /// <remarks>Only code that runs outside Play mode needs to call it.</remarks>
        public static void Poll() => RunLogged(() => HawserEndpoint.PollAll());

        /// <summary>Sends what every endpoint has queued.</summary>
        public static void Flush() => RunLogged(() => HawserEndpoint.FlushAll());

        /// <summary>Closes every endpoint and socket, and frees their ports. New ones can be made afterwards.</summary>
        public static void Shutdown() => RunLogged(() => HawserEndpoint.DisposeAll());

        /// <summary>
        /// Puts Hawser in the player loop, once however often it is called. Call it after replacing the loop with one
        /// that was not built from the current one.
        /// </summary>
        // Also after the first scene, to get behind the systems that frameworks have added meanwhile.
        [RuntimeInitializeOnLoadMethod(RuntimeInitializeLoadType.AfterSceneLoad)]
        public static void Install()
        {
            PlayerLoopSystem loop = PlayerLoop.GetCurrentPlayerLoop();
            loop.PutLast(typeof(Phases.EarlyUpdate), typeof(HawserPoll), PollWhilePlaying);

            // This phase follows LateUpdate. The Mirror and Netcode transports flush their own endpoints.
            loop.PutLast(typeof(Phases.PostLateUpdate), typeof(HawserFlush), FlushWhilePlaying);
            PlayerLoop.SetPlayerLoop(loop);

            // Not OnApplicationQuit, which some versions also send for a quit that is then cancelled.
            Application.quitting -= Shutdown;
            Application.quitting += Shutdown;
        }

        /// <summary>A phone may suspend the process next, so nothing is left waiting.</summary>
        internal static void HandlePause() => Flush();

        /// <summary>Every return from a pause comes through here. The device may be on another network now.</summary>
        internal static void HandleResume()
        {
            HandleNetworkChange();
            RunLogged(() => Resumed?.Invoke());
        }

        internal static void HandleNetworkChange()
        {
            RunLogged(HawserEndpoint.NetworkChangedForAll);
            RunLogged(Sockets.Gateway.NetworkChanged);
        }

        // The systems stay in the loop when Play ends, and the Editor goes on running them.
        private static void PollWhilePlaying()
        {
            if (Application.isPlaying)
            {
                Poll();
            }
        }

        private static void FlushWhilePlaying()
        {
            if (Application.isPlaying)
            {
                Flush();
            }
        }

        [SuppressMessage("Design", "CA1031", Justification = "No handler may stop the frame or the quit.")]
        private static void RunLogged(Action action)
        {
            try
            {
                action();
            }
            catch (AggregateException several)
            {
                foreach (Exception error in several.Flatten().InnerExceptions)
                {
                    Debug.LogException(error);
                }
            }
            catch (Exception error)
            {
                Debug.LogException(error);
            }
        }

        // The names of the two systems, which the Profiler shows.
        private struct HawserPoll
        {
        }

        private struct HawserFlush
        {
        }
    }
}
