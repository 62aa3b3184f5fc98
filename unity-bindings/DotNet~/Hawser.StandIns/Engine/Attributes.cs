using System;

namespace UnityEngine
{
    [AttributeUsage(AttributeTargets.Field)]
    public sealed partial class SerializeField : Attribute { }

    [AttributeUsage(AttributeTargets.Field)]
    public sealed partial class TooltipAttribute : Attribute
    {
        public TooltipAttribute(string tooltip) => this.tooltip = tooltip;

        public string tooltip { get; }
    }

    [AttributeUsage(AttributeTargets.Field)]
    public sealed partial class HeaderAttribute : Attribute
    {
        public HeaderAttribute(string header) => this.header = header;

        public string header { get; }
    }

    [AttributeUsage(AttributeTargets.Field)]
    public sealed partial class RangeAttribute : Attribute
    {
        public RangeAttribute(float min, float max) => (this.min, this.max) = (min, max);

        public float min { get; }

        public float max { get; }
    }

    [AttributeUsage(AttributeTargets.Field)]
    public sealed partial class MinAttribute : Attribute
    {
        public MinAttribute(float min) => this.min = min;

        public float min { get; }
    }

    [AttributeUsage(AttributeTargets.Class)]
    public sealed partial class AddComponentMenu : Attribute
    {
        public AddComponentMenu(string menuName) => this.menuName = menuName;

        public string menuName { get; }
    }

    [AttributeUsage(AttributeTargets.Class)]
    public sealed partial class DisallowMultipleComponent : Attribute { }

    [AttributeUsage(AttributeTargets.Class)]
    public sealed partial class RequireComponent : Attribute
    {
        public RequireComponent(Type requiredComponent) => this.requiredComponent = requiredComponent;

        public Type requiredComponent { get; }
    }

    [AttributeUsage(AttributeTargets.Class)]
    public sealed partial class DefaultExecutionOrder : Attribute
    {
        public DefaultExecutionOrder(int order) => this.order = order;

        public int order { get; }
    }

    [AttributeUsage(AttributeTargets.Method)]
    public sealed partial class RuntimeInitializeOnLoadMethodAttribute : Attribute
    {
        public RuntimeInitializeOnLoadMethodAttribute(
            RuntimeInitializeLoadType loadType = RuntimeInitializeLoadType.AfterSceneLoad) => this.loadType = loadType;

        public RuntimeInitializeLoadType loadType { get; }
    }

    public enum RuntimeInitializeLoadType
    {
        AfterSceneLoad,
        BeforeSceneLoad,
        AfterAssembliesLoaded,
        BeforeSplashScreen,
        SubsystemRegistration,
    }
}

namespace UnityEngine.Scripting
{
    [AttributeUsage(AttributeTargets.Assembly)]
    public sealed partial class AlwaysLinkAssemblyAttribute : Attribute { }
}
