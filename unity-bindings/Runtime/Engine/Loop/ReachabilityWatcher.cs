#nullable enable

using UnityEngine;

namespace Hawser.Engine
{
    /// <summary>Tells the loop when the kind of network changes, for which Unity has no event.</summary>
    [AddComponentMenu("")]
    internal sealed class ReachabilityWatcher : MonoBehaviour
    {
        // Each reading asks the operating system.
        private const float SecondsBetweenChecks = 0.25f;

        private NetworkReachability _last;
        private float _secondsSinceCheck;

        private void Awake() => _last = Application.internetReachability;

        private void Update()
        {
            _secondsSinceCheck += Time.unscaledDeltaTime;
            if (_secondsSinceCheck < SecondsBetweenChecks)
            {
                return;
            }

            NetworkReachability current = Application.internetReachability;
            if (current != _last)
            {
                HawserLoop.HandleNetworkChange();
            }

            (_last, _secondsSinceCheck) = (current, 0);
        }
    }
}
