"""What the surface would be without its defects, and how sure that is. Nothing here judges.

site         The mean of a few neighbouring points. Most arrays here have a row per site.
link         What joins a site to a neighbour. Short distances are counted in links.
pitch        The spacing of the sites.
offset       A site's signed distance from an estimate of the sound surface.
scatter      How far single points of sound surface could be off.
sigma        The same for a site's mean with its neighbours. It is infinite without evidence.
patch        A small piece of surface. A smooth fit to one bends into any dent.
featured     Surface that such fits cannot follow, such as edges and threads. The rest is plain.
ring         The surface around a region, from which the region is predicted.
span         A smooth fit to a ring, which bridges its region as a straightedge does.
twin         Where a motion of the whole part takes a site: a slide, a step, a turn or a mirror.
look-alike   A like patch elsewhere, which has a motion of its own. A donor is a scan that offers them.
nominal      What the part should be: a form, good parts or a CAD model.
region       Connected sites that lie to one side of an estimate.
significant  Of a region: more than `SIGNIFICANT` sigmas deep. From `NOTABLE` on, it stands out.
"""
