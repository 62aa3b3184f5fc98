using System;
using System.Linq;

namespace UnityEngine.Events
{
    public enum UnityEventCallState
    {
        Off,
        EditorAndRuntime,
        RuntimeOnly,
    }

    public delegate void UnityAction<T0>(T0 arg0);

    /// <summary>A listener that throws skips the later ones, and the exception reaches the caller.</summary>
    [Serializable]
    public abstract partial class UnityEventBase
    {
        private Delegate?[] _persistent = Array.Empty<Delegate?>();
        private Object[] _targets = Array.Empty<Object>();

        private protected Delegate? Listeners { get; set; }

        public int GetPersistentEventCount() => _targets.Length;

        public Object GetPersistentTarget(int index) => _targets[index];

        public void SetPersistentListenerState(int index, UnityEventCallState state) =>
            _persistent[index] = state == UnityEventCallState.Off ? null : throw new NotSupportedException();

        internal void AddPersistent(Delegate call)
        {
            _persistent = _persistent.Append(call).ToArray();
            _targets = _targets.Append((Object)call.Target).ToArray();
        }

        /// <summary>An Inspector listener is skipped once its object is destroyed, not while inactive.</summary>
        private protected Delegate? Persistent(int index) => _targets[index] != null ? _persistent[index] : null;
    }

    [Serializable]
    public partial class UnityEvent<T0> : UnityEventBase
    {
        public void AddListener(UnityAction<T0> call) => Listeners = Delegate.Combine(Listeners, call);

        public void RemoveListener(UnityAction<T0> call) => Listeners = Delegate.RemoveAll(Listeners, call);

        public void Invoke(T0 arg0)
        {
            for (int i = 0; i < GetPersistentEventCount(); i++)
            {
                ((UnityAction<T0>?)Persistent(i))?.Invoke(arg0);
            }

            ((UnityAction<T0>?)Listeners)?.Invoke(arg0);
        }
    }
}
