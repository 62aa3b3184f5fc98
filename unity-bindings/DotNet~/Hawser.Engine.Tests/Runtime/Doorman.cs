using System.Diagnostics.CodeAnalysis;
using System.Text;
using UnityEngine;

namespace Hawser.Engine.Tests
{
    /// <summary>The approval example of docs/admission.md.</summary>
    [SuppressMessage("Performance", "CA1812", Justification = "AddComponent makes it.")]
    internal sealed class Doorman : MonoBehaviour
    {
        private void Awake()
        {
            var server = GetComponent<HawserServerBehaviour>();
            server.RequiresApproval = true;
            server.ConnectRequested.AddListener(request =>
            {
                if (Encoding.UTF8.GetString(request.Payload.Span) == "1.4")
                {
                    request.Accept();
                }
                else
                {
                    request.Refuse("Please update the game.");
                }
            });
        }
    }
}
